// Teach: the source page on the left, the example table on the right (DEByE, section 3.1).
import { get, post, Task } from "../shared/api.js";
import { busy, button, clipped, empty, failure, fill, h, iconButton, keyed, notice, tabs } from "../shared/dom.js";
import { History } from "../shared/history.js";
import { ask, checkbox, menu, toast } from "../shared/overlays.js";
import { go } from "../shared/router.js";
import { SourceView } from "../shared/source-view.js";
import { split } from "../shared/split.js";
import { adopt, reject, supply } from "./corrections.js";
import { exampleTable } from "./example-table.js";
import * as lessons from "./lesson.js";
import { addressBar, openAddress, openSaved, pageTabs, welcome } from "./opening.js";
import { objectsTable, rulesTable, warnings } from "./results.js";
import { askToSave } from "./saving.js";

let lesson = lessons.newLesson();
let home = {}; // where it is saved, and who waits for it
let current = 0;
let active = null; // the key of the cell that the next click fills
let lastPick = null; // { key, value, choices }
let isLearning = false; // once asked to, it learns again after every change
let isDirty = false;
let resultsTab = "objects";
let saved = [];
let picks = Promise.resolve();

const opening = new Task(drawSource);
const learning = new Task(() => [drawTabs, drawGuide, drawResults, drawMarks].forEach((draw) => draw()));
const history = new History(
  () => lesson,
  (earlier) => {
    [lesson, active, lastPick] = [earlier, null, null];
    changed();
  },
);
const view = new SourceView({
  // One at a time, so that quick clicks fill cells in their order.
  onPoint: (pointing) => (picks = picks.catch(() => {}).then(() => pick(pointing))),
  onShown: drawMarks,
  onShortcut: (event) => history.handleKey(event),
});

const parts = { bar: h("div"), tabs: h("div"), state: h(".source-state"), tools: h(".bar"), table: h(".examples"), guide: h(".guide"), results: h(".results") };
export const element = h(
  "section.screen.teach",
  { "aria-label": "Teach", onkeydown: (event) => history.handleKey(event) },
  split(h(".pane", parts.bar, parts.tabs, parts.state, view.element), h(".pane", parts.tools, parts.table, parts.guide, parts.results)),
);

export const hasUnsavedWork = () => isDirty;
const sheet = () => lesson.sheets[current];
const cells = () => (sheet() ? lessons.valueCells(lesson.root, sheet().rows) : []);
const found = () => learning.value?.pages[sheet()?.page.id];
const hasExamples = () => lesson.sheets.some(({ rows }) => lessons.plainRows(lesson.root, rows).length);

// Navigate sends { site, name, pages, samples, onSaved }.
export async function enter(errand) {
  if (errand && (await begin(lessons.newLesson(), errand))) {
    lesson.sheets = errand.pages.map(lessons.newSheet);
    draw();
    const own = lesson.sheets;
    for (const url of errand.samples) {
      const page = await openAddress(url, errand.pages[0], errand.pages[0].isRendered).catch(() => null);
      if (page && own.includes(lesson.sheets[0])) lesson.sheets.push(lessons.newSheet(page));
      drawTabs();
    }
  }
  if (lesson.sheets.length) return;
  draw();
  saved = await get("teach/saved");
  drawSource();
}

async function begin(another, itsHome) {
  const question = h("p", "The examples in Teach are not saved.");
  if (isDirty && hasExamples() && !(await ask("Discard these examples?", question, "Discard"))) return false;
  [lesson, home, current, active, lastPick, isLearning, isDirty] = [another, itsHome, 0, null, null, false, false];
  [opening, learning].forEach((task) => task.reset());
  history.clear();
  return true;
}

async function open(fetchPage, replacing) {
  if (!(await opening.run(fetchPage))) return;
  const another = lessons.newSheet(opening.value);
  change(() => {
    if (replacing) lesson.sheets[current] = another;
    else current = lesson.sheets.push(another) - 1;
  });
}

async function reopen(file) {
  if (!(await opening.run(() => openSaved(file)))) return;
  await begin(lessons.fromServer(opening.value), { ...file, isSaved: true });
  learn();
}

async function save() {
  const result = await askToSave(lesson, home);
  if (!result) return;
  const { onSaved } = home;
  [home, isDirty] = [{ ...result, isSaved: true }, false];
  drawTools();
  if (onSaved) return onSaved(result);
  const run = button("Run it", () => go("runs", { folder: result.site }), { look: "small" });
  toast("Saved ", h("code", result.file), result.hasScript && run);
}

// `mutate` may return the key of the cell to fill next.
function change(mutate) {
  history.record();
  lastPick = null;
  active = mutate() ?? null;
  changed();
}

function changed() {
  current = Math.max(0, Math.min(current, lesson.sheets.length - 1));
  isDirty = hasExamples();
  if (!isDirty) learning.reset();
  else if (isLearning) relearn();
  draw();
}

const relearn = () => learning.run(() => post("teach/learn", lessons.toServer(lesson)));

function learn() {
  [isLearning, active, lastPick] = [true, null, null];
  relearn();
  draw();
}

// A field reports its change as it loses the focus. Drawing must wait, or the click that took the
// focus would land on an element that is gone.
function edit(mutate) {
  history.record();
  mutate();
  isDirty = true;
  if (isLearning) relearn();
  if (element.matches(":active")) addEventListener("pointerup", () => setTimeout(drawTable), { once: true });
  else setTimeout(drawTable);
}

async function pick({ node, piece, isSelection, box }) {
  const { page } = sheet();
  const { choices, name } = await post(`pages/${page.id}/choices`, { node, piece, is_selection: isSelection });
  if (!choices.length || sheet()?.page.id !== page.id) return;
  if (!active && learning.value) offerCorrections(node, box, choices, name);
  else take(choices, () => cells().find(({ key }) => key === active) ?? nextCell(name));
}

// The first example makes the columns. After it, a click starts another example.
function nextCell(name) {
  const { root } = lesson;
  const { rows } = sheet();
  const isFirst = lesson.sheets.flatMap((each) => each.rows).length <= rows.length && rows.length <= 1;
  if (!rows.length || !isFirst) rows.push(lessons.newRow(root.variants[0]));
  const [row, variant] = [rows.at(-1), lessons.variantOf(root, rows.at(-1))];
  const first = !isFirst && lessons.valueCells(root, [row])[0];
  return first || { row, column: lessons.insertColumn(variant, variant.columns.length, name) };
}

function take(choices, findCell, isCorrection = false) {
  change(() => {
    const { row, column } = findCell();
    const others = Object.entries(row.cells).flatMap(([id, items]) => (Number(id) === column.id ? [] : items));
    const isFree = (choice) => !others.some(({ node, text }) => node === choice.node && text === choice.text);
    // A second click on a link is for its address.
    const spare = isFree(choices[0]) ? choices[0] : choices.find((choice) => choice.attribute && isFree(choice));
    const value = { ...preferred(choices, column, spare) };
    if (value.attribute && !lessons.itemsOf(row, column).length && !column.prefers) nameForAddress(column, value);
    row.cells[column.id] = column.kind === "list" ? [...lessons.itemsOf(row, column), value] : [value];
    const key = `${row.id}:${column.id}`;
    lastPick = { key, value, choices, column };
    if (isCorrection) return null;
    if (column.kind === "list") return key;
    const all = cells();
    return all.slice(all.findIndex((each) => each.key === key)).find(({ items }) => !items.length)?.key;
  });
}

const preferred = (choices, column, otherwise) =>
  (choices[0].kind !== "Selection" && choices.find(({ kind }) => kind === column.prefers)) || otherwise || choices[0];

function nameForAddress(column, { kind }) {
  const { variant } = [...lessons.columnsIn(lesson.root)].find((each) => each.column === column);
  column.prefers = kind;
  if (/\d$/.test(column.name)) column.name = lessons.freeName(variant, kind.split(" ")[0]);
}

function offerCorrections(node, box, choices, name) {
  const { root } = lesson;
  const rows = found()?.rows ?? [];
  const line = view.copy.lineOf(node);
  const isHere = (value) => line.includes(value.node) && (value.node === node || value.text.includes(choices[0].text));
  const columns = new Map([...lessons.columnsIn(root)].filter(({ column }) => column.kind !== "table").map((each) => [each.path, each]));
  const here = new Map([...lessons.valuesIn(rows)].filter(isHere).map((value) => [value.path, value]));
  const place = (names, value) => supply(view.copy, root, sheet().rows, rows, names, value);
  const teach = ({ names, column }) =>
    change(() => {
      const value = { ...preferred(choices, column) };
      place(names, value);
      lastPick = { value, choices, column };
    });
  const addColumn = () => {
    const variant = root.variants[0];
    const column = lessons.insertColumn(variant, variant.columns.length, name);
    return place([column.name], { ...choices[0] });
  };
  const link = choices.find(({ attribute, text }) => attribute === "href" && text.startsWith("http"));
  menu(box, [
    h("p.menu-title", clipped(choices[0].text, 70)),
    ...[...here.values()].filter(({ path }) => columns.has(path)).map((value) => ({
      label: `Wrong: this is no ${columns.get(value.path).column.name}`,
      run: () => change(() => reject(root, sheet(), value.path, value)),
    })),
    here.size > 0 && "-",
    ...[...columns.values()].map((each) => ({ label: `Take as ${each.path}`, run: () => teach(each) })),
    { label: "Take as a new column", run: () => take(choices, addColumn, true) },
    link && "-",
    link && { label: "Open as another page", run: () => open(() => openAddress(link.text, sheet().page)) },
  ]);
}

function draw() {
  fill(parts.bar, addressBar(open, !sheet(), sheet()?.page));
  [drawSource, drawTabs, drawTable, drawResults].forEach((each) => each());
  view.show(sheet()?.page);
}

function drawSource() {
  const page = sheet()?.page;
  view.element.hidden = !page;
  fill(
    parts.state,
    opening.isBusy && busy("Opening the page…"),
    !opening.isBusy && opening.error && failure(opening.error),
    page?.note && notice("warn", page.note),
    !page && !opening.isBusy && welcome(saved, reopen),
  );
}

function drawTabs() {
  const choose = (index) => {
    [current, active, lastPick] = [index, null, null];
    draw();
  };
  const close = (index) => change(() => void lesson.sheets.splice(index, 1));
  const page = sheet()?.page;
  const onchange = ({ target }) => open(() => openAddress(page.url, page, target.checked), true);
  const scripts = page?.isLive && !sheet().rows.length && checkbox("Run scripts", { checked: page.isRendered, onchange });
  fill(parts.tabs, page && h(".page-strip", pageTabs(lesson.sheets, current, learning.value?.pages, choose, close), scripts));
}

function drawTools() {
  const startAgain = async () => (await begin(lessons.newLesson(), {})) && enter();
  fill(
    parts.tools,
    h("h1", "Examples", home.site && h("small", `${home.site} / ${home.name || "items"}`)),
    history.buttons(),
    button("New", startAgain, { look: "quiet", disabled: !sheet() }),
    button("Learn pattern", learn, { look: isLearning ? "plain" : "primary", disabled: !hasExamples() }),
    button("Save…", save, { look: isLearning ? "primary" : "plain", disabled: !hasExamples() }),
  );
}

function drawTable() {
  drawTools();
  const editor = { lesson, colours: lessons.colours(lesson), change, edit, activate, focus: (key) => keyed(parts.table, key)?.focus() };
  const kept = active;
  if (lesson.root.variants[0].columns.length && sheet()) {
    const onchange = ({ target }) => change(() => void (sheet().complete = target.checked));
    fill(
      parts.table,
      exampleTable(editor, lesson.root, sheet().rows),
      h(".sheet-notes", sheet().wrong.map(mistake), checkbox("These are all the objects on this page", { key: "all", checked: sheet().complete, onchange })),
    );
  } else if (sheet()) {
    fill(parts.table, empty("point", "Click a value on the page", "Each click makes a column of your first example. For part of a text, select it."));
  } else {
    fill(parts.table, empty("table", "Your examples appear here", "Two or three are enough. The pattern finds the rest, on this page and on others like it."));
  }
  activate(kept);
  parts.table.querySelector(".active")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  drawMarks();
}

function mistake(wrong, index) {
  const named = [...lessons.columnsIn(lesson.root)].find(({ column }) => column.id === wrong.column);
  const text = wrong.text ?? view.copy?.elements[wrong.node]?.textContent.trim() ?? "";
  const forget = iconButton("close", "Take this back", () => change(() => void sheet().wrong.splice(index, 1)));
  return named && h("span.chip", `No ${named.column.name}: `, h("del", clipped(text, 24)), forget);
}

function activate(key) {
  active = key;
  for (const cell of parts.table.querySelectorAll(".cell")) cell.classList.toggle("active", cell.dataset.cell === key);
  drawGuide();
}

function drawGuide() {
  fill(parts.guide, hasExamples() && h("p", guidance()), lastPick?.choices.length > 1 && alternatives(lastPick));
}

function guidance() {
  const cell = cells().find(({ key }) => key === active);
  if (cell) {
    const done = button(cell.items.length ? "Done" : "Skip", () => activate(following(cell)), { look: "small" });
    return [cell.column.kind === "list" ? "Click each " : "Click the ", h("strong", cell.column.name), " on the page.", done];
  }
  if (learning.value) return "Is a value wrong or missed? Click it on the page.";
  return sheet().rows.length === 1 && lesson.sheets.every((each) => each === sheet() || !each.rows.length)
    ? "Click more values for more columns. Then add a second example, and learn."
    : "Learn the pattern, or click a value to start another example.";
}

function following({ key }) {
  const all = cells();
  return all.slice(all.findIndex((each) => each.key === key) + 1).find(({ items }) => !items.length)?.key ?? null;
}

function alternatives(pick) {
  const choose = (choice) =>
    change(() => {
      Object.assign(pick.value, choice);
      pick.column.prefers = choice.kind;
      if (choice.attribute) nameForAddress(pick.column, choice);
      lastPick = pick;
      return active;
    });
  const option = (choice) =>
    h(
      "button.choice",
      { key: `choice ${choice.kind}`, title: choice.text, "aria-pressed": choice.text === pick.value.text, onclick: () => choose(choice) },
      h("small", choice.kind),
      h("span", choice.text),
    );
  return h(".choices", { role: "group", "aria-label": `What to take for ${pick.column.name}` }, pick.choices.map(option));
}

function drawResults() {
  const { value: learned, error, isBusy } = learning;
  parts.results.hidden = !(learned || error || isBusy);
  const choose = (id) => {
    resultsTab = id;
    drawResults();
  };
  const choices = [["objects", ["Objects", h("span.badge", found()?.count ?? 0)]], ["rules", "Rules"]];
  const useAsExample = (row) => change(() => void adopt(lesson.root, sheet().rows, row));
  fill(
    parts.results,
    h(".bar", h("h2", "Pattern"), isBusy && busy("Learning…"), learned && tabs("Results", choices, resultsTab, choose)),
    h(
      ".scroll",
      { key: "results", "aria-busy": isBusy },
      error ? failure(error) : learned && warnings(learned),
      !error && learned && (resultsTab === "rules" ? rulesTable(learned, lessons.colours(lesson)) : objectsTable(learned, found(), useAsExample)),
    ),
  );
}

function drawMarks() {
  if (!view.copy || !sheet()) return;
  const colours = lessons.colours(lesson);
  const marks = (rows, isTaught) =>
    [...lessons.valuesIn(rows)]
      .filter(({ path }) => colours.has(path))
      .map(({ node, text, attribute, path }) => ({ node, text: attribute ? "" : text, colour: colours.get(path), isTaught }));
  view.copy.mark([...marks(found()?.rows ?? [], false), ...marks(lessons.plainRows(lesson.root, sheet().rows), true)]);
}
