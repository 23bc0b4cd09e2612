// Teach's document, and what is learned from it.
import { post, Task } from "../shared/api.js";
import { ScreenDocument } from "../shared/document.js";
import * as lessons from "./lesson.js";
import { toServer } from "./server-form.js";

const blank = () => ({
  lesson: lessons.newLesson(),
  // Where it is saved: { site, name, examplesFile, otherKey }. From Navigate it has its `service`.
  home: {},
  suggestion: null, // the site that Start has found, until it is taken
  showsExamples: true,
  current: 0,
  active: null, // the key of the cell that the next click fills
  lastPick: null, // { cell, choices }
  isLearning: false, // once asked to, it learns again after every change
});

export const doc = new ScreenDocument("teach", blank());
export const learning = new Task();

export const sheet = () => doc.state.lesson.sheets[doc.state.current];
export const cells = () => (sheet() ? lessons.valueCells(doc.state.lesson.root, sheet().rows) : []);
export const found = () => learning.value?.pages[sheet()?.page.id];
const content = () => JSON.stringify(toServer(doc.state.lesson));
export const pathOf = ({ site, name }) => `${site}/${name}`;
export const hasUnsavedWork = () =>
  hasExamples() && content() !== doc.file(pathOf(doc.state.home)).content;

export function hasExamples() {
  const { root, sheets } = doc.state.lesson;
  return sheets.some(({ rows }) => lessons.plainRows(root, rows).length);
}

export function emptyCellAfter(key) {
  const all = cells();
  const later = all.slice(all.findIndex((each) => each.key === key) + 1);
  return later.find(({ items }) => !items.length)?.key ?? null;
}

// `mutate` may return the key of the cell to fill next.
export function change(mutate) {
  doc.change((state) => {
    state.lastPick = null;
    state.active = mutate(state) ?? null;
    state.current = Math.max(0, Math.min(state.current, state.lesson.sheets.length - 1));
  });
}

// Other work takes the screen. That is one step, so Undo brings back what was there.
export const replace = (parts) => change((state) => void Object.assign(state, blank(), parts));

let learnedFrom = null;

export function keepLearning() {
  const wanted = doc.state.isLearning && hasExamples() ? content() : null;
  if (wanted === learnedFrom) return;
  learnedFrom = wanted;
  if (wanted) learning.run(() => post("teach/learn", JSON.parse(wanted)));
  else learning.reset();
}

export function learn() {
  if (learning.error) learnedFrom = null;
  doc.adjust((state) => Object.assign(state, { isLearning: true, active: null, lastPick: null }));
}

doc.listen(keepLearning);
