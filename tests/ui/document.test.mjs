// The rules of a screen's document and of the lesson in it, with no browser.
import assert from "node:assert/strict";
import { test } from "node:test";

globalThis.addEventListener = () => {}; // the modules that draw listen to the window
const load = (path) => import(`../../desdl_scrapy/ui/static/${path}`);
const { ScreenDocument } = await load("shared/document.js");
const { ticks } = await load("compare/chart.js");
const { withLineEndsOf } = await load("navigate/editor.js");
const { choiceOf } = await load("start/json-columns.js");
const { adopt, reject } = await load("teach/corrections.js");
const lessons = await load("teach/lesson.js");
const { toServer } = await load("teach/server-form.js");

function storageOf(room = Infinity) {
  const items = new Map();
  return {
    getItem: (name) => items.get(name),
    removeItem: (name) => items.delete(name),
    setItem(name, text) {
      if (text.length > room) throw new Error("full");
      items.set(name, text);
    },
  };
}

const randomFrom = (seed) => (limit) => (seed = (seed * 48271) % 2147483647) % limit;
const blank = () => ({ ...lessons.newLesson(), sheets: [lessons.newSheet({ id: "page" })] });
const pick = (all, number) => all[number % all.length];
const onColumn = (act) => (lesson, number) => {
  const place = pick([...lessons.columnsIn(lesson.root)], number);
  if (place) act(lesson, place, number);
};
const onRow = (act) => (lesson, number) => {
  const { rows } = lesson.sheets[0];
  if (rows.length) act(lesson, rows, pick(rows, number));
};

const ACTIONS = [
  ({ root }, number) => lessons.insertColumn(pick(root.variants, number), 0, `C${number % 5}`),
  ({ root, sheets }, number) => sheets[0].rows.push(lessons.newRow(pick(root.variants, number))),
  ({ root, sheets }, number) => {
    const cell = pick(lessons.valueCells(root, sheets[0].rows), number);
    if (cell) cell.row.cells[cell.column.id] = [{ text: `v${number}`, node: number }];
  },
  onColumn((_, { variant, column }, number) => lessons.rename(variant, column, `N${number % 4}`)),
  onColumn((_, { column }) => (column.isOff = !column.isOff)),
  onColumn((lesson, { variant, column }) => lessons.group(lesson, variant, [column], "Inner")),
  onColumn((lesson, { variant, column }) => {
    if (column.kind !== "table") lessons.setIsList(lesson, variant, column, column.kind === "atom");
  }),
  onColumn(({ root, sheets }, { path }, node) => reject(root, sheets[0], path, { node, text: "" })),
  onColumn(({ root, sheets }, { column }, node) => {
    const object = { cells: { [column.name]: { text: `v${node}`, node } } };
    adopt(root, sheets[0].rows, object, [object]);
  }),
  onRow((lesson, _, row) => lessons.splitOff(lesson, lesson.root, row)),
  onRow((lesson, rows, row) => lessons.removeRow(lesson, lesson.root, rows, row)),
];

test("after random actions, undos and reloads, the document equals its replay", () => {
  for (let seed = 1; seed <= 25; seed++) {
    const [random, storage] = [randomFrom(seed * 7919), storageOf()];
    let doc = new ScreenDocument("teach", blank(), storage);
    let [done, undone] = [[], []];
    for (let turn = 0; turn < 60; turn++) {
      const move = random(11);
      const [act, number] = [ACTIONS[random(ACTIONS.length)], random(1000)];
      if (move === 10 && done.length && !undone.length) {
        doc.amend((lesson) => act(lesson, number));
        done.push([...done.pop(), [act, number]]);
      } else if (move < 6) {
        const before = JSON.stringify(doc.state);
        doc.change((lesson) => act(lesson, number));
        if (JSON.stringify(doc.state) !== before) [done, undone] = [[...done, [[act, number]]], []];
      } else if (move < 8) {
        doc.undo();
        undone.push(...done.splice(-1));
      } else if (move < 9) {
        doc.redo();
        done.push(...undone.splice(-1));
      } else doc = new ScreenDocument("teach", blank(), storage);
      const replay = blank();
      for (const [act, number] of done.flat()) act(replay, number);
      assert.deepEqual(toServer(doc.state), toServer(replay), `seed ${seed}`);
      assert.deepEqual([doc.canUndo, doc.canRedo], [done.length > 0, undone.length > 0]);
    }
  }
});

test("undo and redo show the page that was changed, and keystrokes are one step", () => {
  const doc = new ScreenDocument("any", { page: 0, text: "" }, storageOf());
  for (const text of ["a", "ab"]) doc.change((state) => (state.text = text), "typing");
  doc.adjust((state) => (state.page = 1));
  doc.undo();
  assert.deepEqual(doc.state, { page: 0, text: "" });
  doc.redo();
  assert.deepEqual(doc.state, { page: 0, text: "ab" });
});

test("a full storage drops old steps, and keeps the state", () => {
  const storage = storageOf(1000);
  const doc = new ScreenDocument("any", { count: 0 }, storage);
  for (let turn = 0; turn < 90; turn++) doc.change((state) => state.count++);
  assert.deepEqual(new ScreenDocument("any", {}, storage).state, { count: 90 });
});

test("typing leaves the ends of other lines as they were", () => {
  assert.equal(withLineEndsOf("a\r\nb\nc\r\nd\n", "a\nb\nx\nc\nd\n"), "a\r\nb\nx\r\nc\r\nd\n");
  assert.equal(withLineEndsOf("a\r\na\r\n", "a\n"), "a\r\n");
  assert.equal(withLineEndsOf("", "a\n"), "a\n");
});

test("a chart's levels are distinct, and none is negative unless a price is", () => {
  for (const [lowest, highest] of [
    [25e6, 25.1e6],
    [0.001, 0.0011],
    [0, 40],
  ]) {
    const levels = ticks(lowest, highest);
    assert.equal(new Set(levels).size, levels.length);
    assert.ok(levels[0] >= 0 && levels[0] <= lowest && levels.at(-1) >= highest);
  }
});

test("a suggested column may have the name of a property that every object has", () => {
  const variants = [["driver", "constructor"].map((name) => ({ name, kind: "atom" }))];
  assert.deepEqual(
    choiceOf({ scheme: { variants }, key: ["driver"] }, { driver: { name: "who" } }),
    {
      columns: { driver: "who", constructor: "constructor" },
      key: ["who"],
    },
  );
});
