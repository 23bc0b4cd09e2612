// Turns a correction on the page into examples.
import { cellOf } from "../shared/nested.js";
import {
  columnsIn,
  itemsOf,
  itemsToChange,
  newRow,
  plainRows,
  rowFrom,
  valueCells,
  valuesIn,
  variantOf,
} from "./lesson.js";

// Says that an element holds no value of a column.
export function reject(root, sheet, path, { node, text }) {
  const columns = [...columnsIn(root)]
    .filter((each) => each.path === path)
    .map(({ column }) => column);
  for (const { row, column, items } of valueCells(root, sheet.rows)) {
    if (columns.includes(column))
      row.cells[column.id] = items.filter((value) => value.node !== node);
  }
  sheet.wrong.push({ column: columns[0].id, node, text });
}

// A value that is taken for a column is no longer said to be wrong there.
export function forgive(sheet, column, node) {
  sheet.wrong = sheet.wrong.filter((each) => each.column !== column.id || each.node !== node);
}

// The example row for one of the objects that the pattern found, which is added if there is none.
export function adopt(table, rows, object, found) {
  const placesOf = (objects) =>
    [...valuesIn(objects)].flatMap(({ path, node, text }) => [
      `${path} ${node}`,
      `${path} "${text}`,
    ]);
  // A heading that several objects take their category from tells none of them apart.
  const shared = new Set(placesOf(found.filter((each) => each !== object)));
  const own = new Set(placesOf([object]).filter((place) => !shared.has(place)));
  const isSame = (row) =>
    [...valuesIn(plainRows(table, [row]))].some(({ path, node, text }) =>
      own.has(node === null ? `${path} "${text}` : `${path} ${node}`),
    );
  return rows.find(isSame) ?? rows[rows.push(rowFrom(table, object)) - 1];
}

// Says that a doubted object is right as it was found, and so is a cell that was left empty.
export function vouch(table, sheet, found, { row, value }) {
  const example = adopt(table, sheet.rows, found[row], found);
  Object.assign(example, rowFrom(table, found[row]), { id: example.id });
  if (value === null) sheet.partial = false;
}

// Puts a value into the record that it stands in, in the place of the one that it corrects, or else
// into a new record. `found` are the pattern's rows at this level, and `names` lead to the column.
export function supply(copy, table, rows, found, [name, ...deeper], value) {
  const columnIn = (variant) => variant.columns.find((column) => column.name === name);
  const records = found.length ? found : plainRows(table, rows);
  const near = nearest(copy, records, value.node);
  const former = near && !deeper.length ? cellOf(near.row.cells, name) : null;
  const hasRoom = near && !deeper.length && !former;
  const isOwn = near?.isAround && !(former && isAnothers(copy, near.row, former, value));
  const known = rows.length;
  let row = isOwn || hasRoom ? adopt(table, rows, near.row, records) : null;
  let column = row && columnIn(variantOf(table, row));
  if (!column) {
    rows.length = known;
    const variant = table.variants.find(columnIn);
    row = rows[rows.push(newRow(variant)) - 1];
    column = columnIn(variant);
    row.cells[column.id] = [];
  }
  if (deeper.length) {
    const inner = itemsOf(row, column).length ? (cellOf(near.row.cells, name) ?? []) : [];
    return supply(copy, column, itemsToChange(row, column), inner, deeper, value);
  }
  const others = itemsOf(row, column).filter(({ node }) => node !== value.node);
  row.cells[column.id] =
    column.kind === "list" ? [...others, value].sort((a, b) => a.node - b.node) : [value];
  return { row, column };
}

// Whether a value is of a record that the pattern missed: it stands outside this record, under the
// same tags as this record's own value.
function isAnothers(copy, record, former, { node }) {
  if (!Number.isInteger(former.node)) return false;
  const nodes = [...valuesIn([record])].map((value) => value.node).filter(Number.isInteger);
  const lines = nodes.map((each) => copy.lineOf(each));
  const extent = lines[0].find((outer) => lines.every((line) => line.includes(outer)));
  const tags = (each) => String(copy.lineOf(each).map((outer) => copy.elements[outer].localName));
  return !copy.lineOf(node).includes(extent) && tags(node) === tags(former.node);
}

// The row that shares the smallest element with a node. `isAround`: no other row shares it too.
function nearest(copy, rows, node) {
  const line = copy.lineOf(node);
  const scored = rows.flatMap((row) => {
    const nodes = [...valuesIn([row])].map((value) => value.node).filter(Number.isInteger);
    const around = new Set(nodes.flatMap((each) => copy.lineOf(each)));
    const height = line.findIndex((each) => around.has(each));
    const distance = Math.min(
      ...nodes.map((each) => (each <= node ? node - each : 2 * (each - node))),
    );
    return nodes.length ? [{ row, height, distance }] : [];
  });
  const [best, second] = scored.sort((a, b) => a.height - b.height || a.distance - b.distance);
  return best && { row: best.row, isAround: best.height !== second?.height };
}
