// Teach: the source page on the left, the example table on the right (DEByE, section 3.1).
import { get, Task } from "../shared/api.js";
import {
  busy,
  button,
  clipped,
  empty,
  failure,
  fill,
  h,
  iconButton,
  keyed,
  notice,
  tabs,
} from "../shared/dom.js";
import { ask, checkbox, showFailure, toast } from "../shared/overlays.js";
import { go } from "../shared/router.js";
import { SourceView } from "../shared/source-view.js";
import { split } from "../shared/split.js";
import { adopt } from "./corrections.js";
import { exampleTable } from "./example-table.js";
import { guide } from "./guide.js";
import * as lessons from "./lesson.js";
import { addressBar, openAddress, openSaved, pageTabs, welcome } from "./opening.js";
import { pick } from "./picking.js";
import { objectsTable, rulesTable, warnings } from "./results.js";
import { askToSave } from "./saving.js";
import {
  change,
  events,
  found,
  hasExamples,
  history,
  learn,
  learning,
  relearn,
  reset,
  sheet,
  state,
} from "./state.js";

let resultsTab = "objects";
let saved = [];
let revealed = null; // the copy that has been scrolled to its values
let picks = Promise.resolve();

const opening = new Task(drawSource);
const view = new SourceView({
  onPoint: point,
  onShown: drawMarks,
  onShortcut: (event) => history.handleKey(event),
});

const parts = {
  bar: h("div"),
  tabs: h("div"),
  state: h(".source-state"),
  tools: h(".bar"),
  table: h(".examples"),
  guide: h(".guide"),
  results: h(".results"),
};
export const element = h(
  "section.screen.teach",
  { "aria-label": "Teach", onkeydown: (event) => history.handleKey(event) },
  split(
    h(".pane", parts.bar, parts.tabs, parts.state, view.element),
    h(".pane", parts.tools, parts.table, parts.guide, parts.results),
  ),
);

export const hasUnsavedWork = () => state.isDirty;

events.addEventListener("change", draw);
events.addEventListener("learning", () =>
  [drawTabs, drawGuide, drawResults, drawMarks].forEach((each) => each()),
);

// Navigate sends { site, name, pages, samples, onSaved }.
export async function enter(errand) {
  if (errand && (await begin(lessons.newLesson(), errand))) {
    state.lesson.sheets = errand.pages.map(lessons.newSheet);
    draw();
    const own = state.lesson.sheets;
    for (const url of errand.samples) {
      const page = await openAddress(url, errand.pages[0], errand.pages[0].isRendered).catch(
        () => null,
      );
      if (page && own.includes(state.lesson.sheets[0]))
        state.lesson.sheets.push(lessons.newSheet(page));
      drawTabs();
    }
  }
  if (state.lesson.sheets.length) return;
  draw();
  saved = await get("teach/saved");
  drawSource();
}

async function begin(another, itsHome) {
  const question = h("p", "The examples in Teach are not saved.");
  if (
    state.isDirty &&
    hasExamples() &&
    !(await ask("Discard these examples?", question, "Discard"))
  )
    return false;
  reset(another, itsHome);
  opening.reset();
  return true;
}

async function open(fetchPage, replacing) {
  if (!(await opening.run(fetchPage))) return;
  const another = lessons.newSheet(opening.value);
  change(() => {
    if (replacing) state.lesson.sheets[state.current] = another;
    else state.current = state.lesson.sheets.push(another) - 1;
  });
}

async function reopen(file) {
  if (!(await opening.run(() => openSaved(file)))) return;
  await begin(lessons.fromServer(opening.value), { ...file, isSaved: true });
  learn();
}

async function save() {
  const result = await askToSave(state.lesson, state.home);
  if (!result) return;
  const { onSaved } = state.home;
  [state.home, state.isDirty] = [{ ...result, isSaved: true }, false];
  drawTools();
  if (onSaved) return onSaved(result);
  const run = button("Run it", () => go("runs", { folder: result.site }), { look: "small" });
  toast("Saved ", h("code", result.file), result.hasScript && run);
}

// One at a time, so that quick clicks fill cells in their order.
function point(pointing) {
  const screen = { copy: view.copy, openLink: (url) => open(() => openAddress(url, sheet().page)) };
  picks = picks.then(() => pick(pointing, screen)).catch(showFailure);
}

// A field reports its change as it loses the focus. Drawing must wait, or the click that took the
// focus would land on an element that is gone.
function edit(mutate) {
  history.record();
  mutate();
  state.isDirty = true;
  if (state.isLearning) relearn();
  if (element.matches(":active"))
    addEventListener("pointerup", () => setTimeout(drawTable), { once: true });
  else setTimeout(drawTable);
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
    page?.notes.map((note) => notice("warn", note)),
    !page && !opening.isBusy && welcome(saved, reopen),
  );
}

function drawTabs() {
  const choose = (index) => {
    [state.current, state.active, state.lastPick] = [index, null, null];
    draw();
  };
  const close = (index) => change(() => void state.lesson.sheets.splice(index, 1));
  const page = sheet()?.page;
  const onchange = ({ target }) => open(() => openAddress(page.url, page, target.checked), true);
  const scripts =
    page?.isLive &&
    !sheet().rows.length &&
    checkbox("Run scripts", { checked: page.isRendered, onchange });
  fill(
    parts.tabs,
    page &&
      h(
        ".page-strip",
        pageTabs(state.lesson.sheets, state.current, learning.value?.pages, choose, close),
        scripts,
      ),
  );
}

function drawTools() {
  const startAgain = async () => (await begin(lessons.newLesson(), {})) && enter();
  fill(
    parts.tools,
    h("h1", "Examples", state.home.site && h("small", `${state.home.site} / ${state.home.name}`)),
    history.buttons(),
    button("New", startAgain, { look: "quiet", disabled: !sheet() }),
    button("Learn pattern", learn, {
      look: state.isLearning ? "plain" : "primary",
      disabled: !hasExamples(),
    }),
    button("Save…", save, {
      look: state.isLearning ? "primary" : "plain",
      disabled: !hasExamples(),
    }),
  );
}

function drawTable() {
  drawTools();
  const editor = {
    lesson: state.lesson,
    colours: lessons.colours(state.lesson),
    change,
    edit,
    activate,
    focus: (key) => keyed(parts.table, key)?.focus(),
  };
  const kept = state.active;
  if (state.lesson.root.variants[0].columns.length && sheet()) {
    const onchange = ({ target }) => change(() => void (sheet().complete = target.checked));
    fill(
      parts.table,
      exampleTable(editor, state.lesson.root, sheet().rows),
      h(
        ".sheet-notes",
        sheet().wrong.map(mistake),
        checkbox("These are all the objects on this page", {
          key: "all",
          checked: sheet().complete,
          onchange,
        }),
      ),
    );
  } else if (sheet()) {
    fill(
      parts.table,
      empty(
        "point",
        "Click a value on the page",
        "Each click makes a column of your first example. For part of a text, select it.",
      ),
    );
  } else {
    fill(
      parts.table,
      empty(
        "table",
        "Your examples appear here",
        "Two or three are enough. The pattern finds the rest, on this page and on others like it.",
      ),
    );
  }
  activate(kept);
  parts.table.querySelector(".active")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  drawMarks();
}

function mistake(wrong, index) {
  const named = [...lessons.columnsIn(state.lesson.root)].find(
    ({ column }) => column.id === wrong.column,
  );
  const text = wrong.text ?? view.copy?.elements[wrong.node]?.textContent.trim() ?? "";
  const forget = iconButton("close", "Take this back", () =>
    change(() => void sheet().wrong.splice(index, 1)),
  );
  return (
    named && h("span.chip", `Not in ${named.column.name}: `, h("del", clipped(text, 24)), forget)
  );
}

function activate(key) {
  state.active = key;
  for (const cell of parts.table.querySelectorAll(".cell"))
    cell.classList.toggle("active", cell.dataset.cell === key);
  drawGuide();
}

function drawGuide() {
  fill(parts.guide, guide(activate));
}

function drawResults() {
  const { value: learned, error, isBusy } = learning;
  parts.results.hidden = !(learned || error || isBusy);
  const choose = (id) => {
    resultsTab = id;
    drawResults();
  };
  const choices = [
    ["objects", ["Objects", h("span.badge", found()?.count ?? 0)]],
    ["rules", "Rules"],
  ];
  const useAsExample = (row) => change(() => void adopt(state.lesson.root, sheet().rows, row));
  fill(
    parts.results,
    h(
      ".bar",
      h("h2", "Pattern"),
      isBusy && busy("Learning…"),
      learned && tabs("Results", choices, resultsTab, choose),
    ),
    h(
      ".scroll",
      { key: "results", "aria-busy": isBusy },
      error ? failure(error) : learned && warnings(learned),
      !error &&
        learned &&
        (resultsTab === "rules"
          ? rulesTable(learned, lessons.colours(state.lesson))
          : objectsTable(learned, found(), useAsExample)),
    ),
  );
}

function drawMarks() {
  if (!view.copy || !sheet()) return;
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
    ...marks(lessons.plainRows(state.lesson.root, sheet().rows), true),
  ];
  view.copy.mark(all);
  if (!all.length || revealed === view.copy) return;
  revealed = view.copy;
  view.copy.reveal(all.map(({ node }) => node));
}
