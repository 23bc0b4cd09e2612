// Turns a correction on the page into examples.
import { cellOf } from "../shared/nested.js";
import {
  columnsIn,
  itemsOf,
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

// The example row for an object that the pattern found, which is added if there is none.
export function adopt(table, rows, found) {
  const place = ({ path, node, text }) => `${path} ${node ?? text}`;
  const places = new Set(
    [...valuesIn([found])].flatMap((value) => [place(value), place({ ...value, node: null })]),
  );
  const isSame = (row) => {
    const values = [...valuesIn(plainRows(table, [row]))];
    return 2 * values.filter((value) => places.has(place(value))).length > values.length;
  };
  return rows.find(isSame) ?? rows[rows.push(rowFrom(table, found)) - 1];
}

// Puts a missed value into the record that it stands in, or else into a new one.
// `found` are the pattern's rows at this level, and `names` lead from here to the column.
export function supply(copy, table, rows, found, [name, ...deeper], value) {
  const columnIn = (variant) => variant.columns.find((column) => column.name === name);
  const mine = plainRows(table, rows);
  const near = nearest(copy, found.length ? found : mine, value.node);
  const hasRoom = near && !deeper.length && !cellOf(near.row.cells, name);
  const known = rows.length;
  let row = near && (near.isAround || hasRoom) ? adopt(table, rows, near.row) : null;
  let column = row && columnIn(variantOf(table, row));
  const wasTaught = column?.kind === "atom" && rows.length === known && itemsOf(row, column).length;
  if (!column || wasTaught) {
    rows.length = known;
    const variant = table.variants.find(columnIn);
    rows.push((row = newRow(variant)));
    column = columnIn(variant);
    row.cells[column.id] = [];
  }
  const items = itemsOf(row, column);
  if (deeper.length) {
    const inner = items.length ? (cellOf(near.row.cells, name) ?? []) : [];
    return supply(copy, column, items, inner, deeper, value);
  }
  row.cells[column.id] =
    column.kind === "list" ? [...items, value].sort((a, b) => a.node - b.node) : [value];
  return { row, column };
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
