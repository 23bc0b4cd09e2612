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
import { checkbox, showFailure, toast } from "../shared/overlays.js";
import { go, tell } from "../shared/router.js";
import { SourceView } from "../shared/source-view.js";
import { split } from "../shared/split.js";
import { undoButtons, undoByKey } from "../shared/undo.js";
import { adopt, vouch } from "./corrections.js";
import { exampleTable } from "./example-table.js";
import { guide } from "./guide.js";
import * as lessons from "./lesson.js";
import { addressBar, openAddress, openSaved, pageTabs, welcome } from "./opening.js";
import { pick } from "./picking.js";
import { nextDoubt, objectsTable, rulesTable, warnings, wholeTable } from "./results.js";
import { askToSave, markKey, noteSaved, takeSuggestion } from "./saving.js";
import {
  change,
  doc,
  events,
  found,
  hasExamples,
  isDirty,
  keepLearning,
  learn,
  learning,
  replace,
  sheet,
} from "./state.js";
import { suggestedColumns } from "./suggestion.js";

export { doc };

let resultsTab = "objects";
let saved = [];
let revealed = null; // the copy that has been scrolled to its values
let doubted = null; // the record that a doubt is about
let isEditing = false;
let picks = Promise.resolve();

const opening = new Task(drawSource);
const taking = new Task(drawTools);
const view = new SourceView({
  onPoint: point,
  onShown: drawMarks,
  onShortcut: (event) => undoByKey(doc, event),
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
  { "aria-label": "Teach", onkeydown: ({ key }) => key === "Escape" && view.focus() },
  split(
    h(".pane", parts.bar, parts.tabs, parts.state, view.element),
    h(".pane", parts.tools, parts.table, parts.guide, parts.results),
  ),
);

export const hasUnsavedWork = isDirty;

doc.listen(() => isEditing || draw());
events.addEventListener("learning", () => {
  doubted = null;
  for (const each of [drawTabs, drawGuide, drawResults, drawMarks]) each();
});

// Start sends { suggestion }, and Navigate { site, service, pattern, key, pages, samples }.
export async function enter(errand) {
  keepLearning();
  draw();
  if (errand?.suggestion) await suggest(errand.suggestion);
  else if (errand) await teachStop(errand);
  else await listSaved();
}

async function listSaved() {
  saved = await get("teach/saved");
  drawSource();
}

function begin(parts) {
  if (isDirty()) toast("The examples that were here are not saved. Undo brings them back.");
  opening.reset();
  taking.reset();
  replace(parts);
}

function suggest({ id, name, lesson: given, key, route, size, doubts, samples, isRendered }) {
  const lesson = lessons.fromServer(given);
  const otherKey = markKey(lesson, key);
  const home = { site: name, name: "objects", examplesFile: "examples.json", otherKey };
  const suggestion = { id, route, size, doubts };
  begin({ lesson, home, suggestion, showsExamples: false, isLearning: true });
  noteSaved("");
  return addSamples(samples, lesson.sheets[0].page, isRendered);
}

// A page that a pattern reads already is shown with that pattern's examples.
async function teachStop({ site, service, pattern, key = [], pages, samples }) {
  await listSaved();
  const file = saved.find((each) => each.site === site && `${each.name}.oep.json` === pattern);
  if (file) return reopen(file, { service, replacing: pattern }, key, pages);
  const lesson = { ...lessons.newLesson(), sheets: pages.map(lessons.newSheet) };
  begin({ lesson, home: { site, name: service.toLowerCase(), service, replacing: pattern } });
  return addSamples(samples, pages[0], pages[0].isRendered);
}

async function addSamples(urls, beside, isRendered) {
  const { id } = doc.state.lesson.root;
  const known = doc.state.lesson.sheets.map(({ page }) => page.url);
  const wanted = urls.filter((url) => !known.includes(url));
  const pages = [];
  for (const url of wanted)
    pages.push(await openAddress(url, beside, isRendered).catch(() => null));
  if (doc.state.lesson.root.id !== id || !pages.some(Boolean)) return;
  doc.adjust((state) => state.lesson.sheets.push(...pages.filter(Boolean).map(lessons.newSheet)));
}

async function open(fetchPage, replacing) {
  if (!(await opening.run(fetchPage))) return;
  const another = lessons.newSheet(opening.value);
  change((state) => {
    if (replacing) state.lesson.sheets[state.current] = another;
    else state.current = state.lesson.sheets.push(another) - 1;
  });
}

async function reopen(file, use = {}, key = null, pages = []) {
  if (!(await opening.run(() => openSaved(file)))) return;
  const { value: opened } = opening;
  const lesson = lessons.fromServer(opened);
  const home = { ...file, ...use, otherKey: markKey(lesson, key ?? opened.key) };
  const urls = lesson.sheets.map(({ page }) => page.url);
  lesson.sheets.push(...pages.filter(({ url }) => !urls.includes(url)).map(lessons.newSheet));
  begin({ lesson, home, isLearning: true });
  noteSaved(opened.version);
}

async function save() {
  const result = await askToSave();
  if (!result) return;
  if (result.use.service) go("navigate");
  await tell("pattern saved", result);
  if (result.use.service) return;
  const run = button("Run it", () => go("runs", { folder: result.site }), { look: "small" });
  toast("Saved ", h("code", result.file), result.hasScript && run);
}

async function take(isToRun) {
  if (await taking.run(takeSuggestion)) go("runs", { folder: taking.value, isToRun });
  else showFailure(taking.error);
}

function look({ page, row }) {
  const index = doc.state.lesson.sheets.findIndex((each) => each.page.id === page);
  [doubted, revealed] = [{ page, row }, null];
  if (index >= 0) showPage(index);
}

const showPage = (current) =>
  doc.adjust((state) => Object.assign(state, { current, active: null, lastPick: null }));

// One at a time, so that quick clicks fill cells in their order.
function point(pointing) {
  const screen = { copy: view.copy, openLink: (url) => open(() => openAddress(url, sheet().page)) };
  picks = picks.then(() => pick(pointing, screen)).catch(showFailure);
}

// A field reports its change as it loses the focus. Drawing must wait, or the click that took the
// focus would land on an element that is gone.
function edit(mutate) {
  quietly(() => doc.change(mutate));
  if (element.matches(":active"))
    addEventListener("pointerup", () => setTimeout(drawTable), { once: true });
  else setTimeout(drawTable);
}

function quietly(action) {
  isEditing = true;
  try {
    action();
  } finally {
    isEditing = false;
  }
}

function draw() {
  if (element.hidden) return;
  // The bar is drawn only for another page, so that an address that is being typed stays.
  if (parts.bar.dataset.page !== String(sheet()?.page.id)) {
    parts.bar.dataset.page = sheet()?.page.id;
    fill(parts.bar, addressBar(open, !sheet(), sheet()?.page));
  }
  for (const each of [drawSource, drawTabs, drawTable, drawResults]) each();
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
    !page && !opening.isBusy && welcome(saved, (file) => reopen(file)),
  );
}

function drawTabs() {
  const close = (index) => {
    if (doc.state.lesson.sheets.length > 1)
      change((state) => void state.lesson.sheets.splice(index, 1));
    else startAgain();
  };
  const page = sheet()?.page;
  // Examples point into the page as it was, so a page that has some stays beside its other form.
  const onchange = ({ target }) =>
    open(() => openAddress(page.url, page, target.checked), !sheet().rows.length).then(drawTabs);
  const scripts =
    page?.isLive && checkbox("Run scripts", { key: "scripts", checked: page.isRendered, onchange });
  fill(
    parts.tabs,
    page &&
      h(
        ".page-strip",
        pageTabs(
          doc.state.lesson.sheets,
          doc.state.current,
          learning.value?.pages,
          showPage,
          close,
        ),
        scripts,
      ),
  );
}

function startAgain() {
  begin({});
  listSaved();
}

function drawTools() {
  const { home, suggestion, showsExamples, isLearning } = doc.state;
  const disabled = !hasExamples() || taking.isBusy;
  const toggle = () =>
    doc.adjust((state) => Object.assign(state, { showsExamples: !showsExamples, active: null }));
  fill(
    parts.tools,
    h(
      "h1",
      suggestion ? "Suggested table" : "Examples",
      h(
        "small",
        suggestion
          ? home.site
          : [home.site && `${home.site} / ${home.name}`, isDirty() && "not saved"]
              .filter(Boolean)
              .join(" · "),
      ),
    ),
    undoButtons(doc),
    suggestion
      ? [
          taking.isBusy && busy("Saving…"),
          button(showsExamples ? "Columns" : "Examples", toggle, { look: "quiet", key: "toggle" }),
          button("Save", () => take(false), { disabled }),
          button("Run", () => take(true), { look: "primary", icon: "play", disabled }),
        ]
      : [
          button("New", startAgain, { look: "quiet", disabled: !sheet() }),
          button("Learn pattern", learn, { look: isLearning ? "plain" : "primary", disabled }),
          button("Save…", save, { look: isLearning ? "primary" : "plain", disabled }),
        ],
  );
}

function drawTable() {
  drawTools();
  const { state } = doc;
  const editor = {
    lesson: state.lesson,
    colours: lessons.colours(state.lesson),
    change,
    edit,
    activate,
    focus: (key) => keyed(parts.table, key)?.focus(),
    toPage: () => view.focus(),
  };
  if (!state.showsExamples) fill(parts.table, suggestedColumns(editor, state.suggestion));
  else if (state.lesson.root.variants[0].columns.length && sheet()) {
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
  drawActive();
  parts.table.querySelector(".active")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  drawMarks();
}

function mistake(wrong, index) {
  const named = [...lessons.columnsIn(doc.state.lesson.root)].find(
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
  quietly(() => doc.adjust((state) => (state.active = key)));
  drawActive();
}

function drawActive() {
  for (const cell of parts.table.querySelectorAll(".cell"))
    cell.classList.toggle("active", cell.dataset.cell === doc.state.active);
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
  const { state } = doc;
  const shown = state.showsExamples ? [found()] : Object.values(learned?.pages ?? {});
  const count = shown.reduce((sum, each) => sum + (each?.count ?? 0), 0);
  const choices = [
    ["objects", ["Objects", h("span.badge", count)]],
    ["rules", "Rules"],
  ];
  const useAsExample = (row) =>
    change(() => void adopt(state.lesson.root, sheet().rows, row, found().rows));
  const isShown = ({ page, row }) =>
    page === sheet()?.page.id &&
    page === doubted?.page &&
    row === doubted.row &&
    row < found().count;
  const confirm = (doubt) =>
    isBusy || change(() => vouch(state.lesson.root, sheet(), found().rows, doubt));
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
      error
        ? failure(error)
        : learned && [nextDoubt(learned, { isShown, look, confirm }), warnings(learned)],
      !error &&
        learned &&
        (resultsTab === "rules"
          ? rulesTable(learned, lessons.colours(state.lesson))
          : !state.showsExamples
            ? wholeTable(learned)
            : objectsTable(learned, found(), useAsExample)),
    ),
  );
}

function drawMarks() {
  if (!view.copy || !sheet()) return;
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
  const outlined = record ? marks([record]).map((mark) => ({ ...mark, text: "" })) : [];
  view.copy.mark([...all, ...outlined]);
  if (!all.length || revealed === view.copy) return;
  revealed = view.copy;
  view.copy.reveal([...outlined, ...all].map(({ node }) => node));
}
