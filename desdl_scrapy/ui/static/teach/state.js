// What Teach is working on. Every change goes through here, so it can be undone and learned from.
import { post, Task } from "../shared/api.js";
import { History } from "../shared/history.js";
import * as lessons from "./lesson.js";

const fresh = (lesson, home) => ({
  lesson,
  home, // where it is saved, and who waits for it
  current: 0,
  active: null, // the key of the cell that the next click fills
  lastPick: null, // { value, choices, column }
  isLearning: false, // once asked to, it learns again after every change
  isDirty: false,
});

export const state = fresh(lessons.newLesson(), {});
export const events = new EventTarget(); // "change" and "learning"
export const learning = new Task(() => events.dispatchEvent(new Event("learning")));
export const history = new History(
  () => state.lesson,
  (lesson) => {
    Object.assign(state, { lesson, active: null, lastPick: null });
    changed();
  },
);

export const sheet = () => state.lesson.sheets[state.current];
export const cells = () => (sheet() ? lessons.valueCells(state.lesson.root, sheet().rows) : []);
export const found = () => learning.value?.pages[sheet()?.page.id];
export const hasExamples = () =>
  state.lesson.sheets.some(({ rows }) => lessons.plainRows(state.lesson.root, rows).length);

export function emptyCellAfter(key) {
  const all = cells();
  const later = all.slice(all.findIndex((each) => each.key === key) + 1);
  return later.find(({ items }) => !items.length)?.key ?? null;
}

export function reset(lesson, home) {
  Object.assign(state, fresh(lesson, home));
  learning.reset();
  history.clear();
}

// `mutate` may return the key of the cell to fill next.
export function change(mutate) {
  history.record();
  state.lastPick = null;
  state.active = mutate() ?? null;
  changed();
}

function changed() {
  state.current = Math.max(0, Math.min(state.current, state.lesson.sheets.length - 1));
  state.isDirty = hasExamples();
  if (!state.isDirty) learning.reset();
  else if (state.isLearning) relearn();
  events.dispatchEvent(new Event("change"));
}

export const relearn = () =>
  learning.run(() => post("teach/learn", lessons.toServer(state.lesson)));

export function learn() {
  [state.isLearning, state.active, state.lastPick] = [true, null, null];
  relearn();
  events.dispatchEvent(new Event("change"));
}
