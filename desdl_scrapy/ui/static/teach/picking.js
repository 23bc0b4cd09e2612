// What a click on the page does: it fills a cell or, once there is a pattern, corrects that.
import { post } from "../shared/api.js";
import { h } from "../shared/dom.js";
import { menu } from "../shared/overlays.js";
import { clipped } from "../shared/words.js";
import { forgive, reject, supply } from "./corrections.js";
import * as lessons from "./lesson.js";
import { cells, change, doc, emptyCellAfter, found, learning, sheet } from "./state.js";

export async function pick({ node, piece, isSelection, box }, screen) {
  const { page } = sheet();
  const { choices, name } = await post(`pages/${page.id}/choices`, {
    node,
    piece,
    is_selection: isSelection,
  });
  if (!choices.length || sheet()?.page.id !== page.id) return;
  if (!doc.state.active && learning.value) offerCorrections(screen, { node, box, choices, name });
  else if (doc.state.showsExamples)
    take(choices, () => cells().find(({ key }) => key === doc.state.active) ?? nextCell(name));
}

// The first example makes the columns. After it, a click starts another example.
function nextCell(name) {
  const { root } = doc.state.lesson;
  const { rows } = sheet();
  const isFirst =
    doc.state.lesson.sheets.flatMap((each) => each.rows).length <= rows.length && rows.length <= 1;
  if (!rows.length || !isFirst) rows.push(lessons.newRow(root.variants[0]));
  const [row, variant] = [rows.at(-1), lessons.variantOf(root, rows.at(-1))];
  const first = !isFirst && lessons.valueCells(root, [row])[0];
  return first || { row, column: lessons.insertColumn(variant, variant.columns.length, name) };
}

function take(choices, findCell, isCorrection = false) {
  change(() => {
    const { row, column } = findCell();
    const others = Object.entries(row.cells).flatMap(([id, items]) =>
      id === column.id ? [] : items,
    );
    const isFree = (choice) =>
      !others.some(({ node, text }) => node === choice.node && text === choice.text);
    // A second click on a link is for its address.
    const spare = isFree(choices[0])
      ? choices[0]
      : choices.find((choice) => choice.attribute && isFree(choice));
    const value = { ...preferred(choices, column, spare) };
    if (value.attribute && !lessons.itemsOf(row, column).length && !column.prefers)
      nameForAddress(column, value);
    row.cells[column.id] =
      column.kind === "list" ? [...lessons.itemsOf(row, column), value] : [value];
    const key = notePick({ row, column }, value, choices);
    if (isCorrection) return null;
    return column.kind === "list" ? key : emptyCellAfter(key);
  });
}

function notePick({ row, column }, { node, text }, choices) {
  const cell = lessons.cellKey(row, column);
  forgive(sheet(), column, node);
  doc.state.lastPick = { cell, node, text, choices };
  return cell;
}

const preferred = (choices, column, otherwise) =>
  (choices[0].kind !== "Selection" && choices.find(({ kind }) => kind === column.prefers)) ||
  otherwise ||
  choices[0];

export function nameForAddress(column, { kind }) {
  const { variant } = [...lessons.columnsIn(doc.state.lesson.root)].find(
    (each) => each.column === column,
  );
  column.prefers = kind;
  if (column.isUnnamed) lessons.rename(variant, column, kind.split(" ")[0]);
}

function offerCorrections({ copy, openLink }, { node, box, choices, name }) {
  const { root } = doc.state.lesson;
  const rows = found()?.rows ?? [];
  const line = copy.lineOf(node);
  const isHere = (value) =>
    line.includes(value.node) && (value.node === node || value.text.includes(choices[0].text));
  const columns = new Map(
    [...lessons.columnsIn(root)]
      .filter(({ column }) => column.kind !== "table" && !column.isOff)
      .map((each) => [each.path, each]),
  );
  const here = new Map(
    [...lessons.valuesIn(rows)].filter(isHere).map((value) => [value.path, value]),
  );
  const place = (names, value) => supply(copy, root, sheet().rows, rows, names, value);
  const teach = ({ names, column }) =>
    change(() => {
      const value = { ...preferred(choices, column) };
      notePick(place(names, value), value, choices);
    });
  const addColumn = () => {
    const variant = root.variants[0];
    const column = lessons.insertColumn(variant, variant.columns.length, name);
    return place([column.name], { ...choices[0] });
  };
  const link = choices.find(
    ({ attribute, text }) => attribute === "href" && text.startsWith("http"),
  );
  menu(box, [
    h("p.menu-title", clipped(choices[0].text, 70)),
    ...[...here.values()]
      .filter(({ path }) => columns.has(path))
      .map((value) => ({
        label: `Wrong: remove from ${columns.get(value.path).column.name}`,
        run: () => change(() => reject(root, sheet(), value.path, value)),
      })),
    here.size > 0 && "-",
    ...[...columns.values()].map((each) => ({
      label: `Take as ${each.path}`,
      run: () => teach(each),
    })),
    { label: "Take as a new column", run: () => take(choices, addColumn, true) },
    link && "-",
    link && { label: "Open as another page", run: () => openLink(link.text) },
  ]);
}
