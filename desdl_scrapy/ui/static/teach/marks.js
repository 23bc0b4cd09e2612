// Marks on the page what was taught, what the pattern finds, and the object that is in doubt.
import * as lessons from "./lesson.js";
import { doc, found, sheet } from "./state.js";

let revealed = null; // the copy that has been scrolled to its values
let doubted = null;

export function outline(doubt) {
  doubted = doubt;
  if (doubt) revealed = null;
}

export const isOutlined = (doubt) =>
  doubt === doubted && doubt.page === sheet()?.page.id && doubt.row < found().count;

export function mark(copy) {
  if (!copy || !sheet()) return;
  const { state } = doc;
  const colours = lessons.colours(state.lesson);
  const marks = (rows, isTaught) =>
    [...lessons.valuesIn(rows)]
      .filter(({ path }) => colours.has(path))
      .map(({ node, text, attribute, path }) => ({
        node,
        text: attribute ? "" : text,
        colour: colours.get(path),
        isTaught,
      }));
  const all = [
    ...marks(found()?.rows ?? [], false),
    ...marks(lessons.plainRows(lessons.ticked(state.lesson.root), sheet().rows), true),
  ];
  const record = doubted?.page === sheet().page.id && found()?.rows[doubted.row];
  const outlined = record ? marks([record]).map((each) => ({ ...each, text: "" })) : [];
  copy.mark([...all, ...outlined]);
  if (!all.length || revealed === copy) return;
  revealed = copy;
  copy.reveal([...outlined, ...all].map(({ node }) => node));
}
