// Teach: the source page on the left, the example table on the right (DEByE, section 3.1).
import { get, Task } from "../shared/api.js";
import { busy, button, checkbox, empty, failure, iconButton, notice } from "../shared/controls.js";
import { fill, h, keyed } from "../shared/dom.js";
import { showFailure, toast } from "../shared/overlays.js";
import { go, tell } from "../shared/router.js";
import { SourceView } from "../shared/source-view.js";
import { split } from "../shared/split.js";
import { undoButtons, undoByKey } from "../shared/undo.js";
import { clipped } from "../shared/words.js";
import { exampleTable } from "./example-table.js";
import { guide } from "./guide.js";
import * as lessons from "./lesson.js";
import { mark, outline } from "./marks.js";
import { begin, open, openAddress, opening, suggest, teachStop } from "./opening.js";
import { pick } from "./picking.js";
import { resultsPanel } from "./results.js";
import { askToSave, takeSuggestion } from "./saving.js";
import { addressBar, pageTabs, welcome } from "./source-pane.js";
import {
  change,
  doc,
  hasExamples,
  hasUnsavedWork,
  keepLearning,
  learn,
  learning,
  sheet,
} from "./state.js";
import { suggestedColumns } from "./suggestion.js";

export { doc, hasUnsavedWork };

let saved = []; // the project's files of examples
let isEditing = false;
let picks = Promise.resolve();

const drawMarks = () => mark(view.copy);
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

doc.listen(() => isEditing || draw());
opening.onChange = drawSource;
learning.onChange = () => {
  outline(null);
  for (const each of [drawTabs, drawGuide, drawResults, drawMarks]) each();
};

// Start sends { suggestion }, and Navigate { site, service, pattern, key, pages, samples }.
export async function enter(errand) {
  keepLearning();
  draw();
  if (errand?.suggestion) return suggest(errand.suggestion);
  await listSaved();
  if (errand) await teachStop(errand, saved);
}

async function listSaved() {
  saved = await get("teach/saved");
  drawSource();
}

function startAgain() {
  begin({});
  listSaved();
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
  if (taking.isBusy) return;
  if (!(await taking.run(takeSuggestion))) showFailure(taking.error);
  else if (taking.value) go("runs", { folder: taking.value, isToRun });
}

function look(doubt) {
  const index = doc.state.lesson.sheets.findIndex((each) => each.page.id === doubt.page);
  outline(doubt);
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
    fill(parts.bar, addressBar(sheet()?.page));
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
    !page && !opening.isBusy && welcome(saved),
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
          : [home.site && `${home.site} / ${home.name}`, hasUnsavedWork() && "not saved"]
              .filter(Boolean)
              .join(" · "),
      ),
    ),
    undoButtons(doc),
    suggestion
      ? [
          taking.isBusy && busy("Saving…"),
          button("Discard", startAgain, { look: "quiet", disabled: taking.isBusy }),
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
  parts.results.hidden = !(learning.value || learning.error || learning.isBusy);
  fill(parts.results, resultsPanel(drawResults, look));
}
