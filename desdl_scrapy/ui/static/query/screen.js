// Query: QSByE, the paper's querying by example (DEByE, section 5).
import { debounced, get, post, send, Task } from "../shared/api.js";
import { busy, button, empty, failure } from "../shared/controls.js";
import { ScreenDocument } from "../shared/document.js";
import { fill, h } from "../shared/dom.js";
import { go } from "../shared/router.js";
import { undoButtons } from "../shared/undo.js";
import { commandLine, downloadButton, pager, resultTable } from "./result.js";
import { legend, skeleton } from "./skeleton.js";

// Each mark is a column's path, written as JSON.
const noMarks = () => ({ conditions: {}, project: [], nest: [], unnest: [], joiner: "and" });

export const doc = new ScreenDocument("query", {
  source: null, // { name, isFile }
  marks: noMarks(),
  earlier: [], // for each Refine, { marks, operators }
  page: 0,
});
let { source, marks, earlier, page } = doc.state;
let answered = null; // the source that the last answer is about

const listing = new Task(draw);
const querying = new Task(draw);
const downloading = new Task(draw);
const runQuerySoon = debounced(runQuery, 350);

doc.listen((why) => {
  ({ source, marks, earlier, page } = doc.state);
  if (why === "typing") runQuerySoon();
  else runQuery();
});

export const element = h("section.screen.query", { "aria-label": "Query" });

export async function enter(errand) {
  if (!(await listing.run(() => get("query/sources")))) return;
  const wanted = sources().find(({ name }) => name === errand?.table);
  if (wanted || !sources().some(({ name }) => name === source?.name))
    choose(wanted ?? sources()[0]);
  else runQuery();
}

function sources() {
  const { tables = [], files = [] } = listing.value ?? {};
  return [
    ...tables.map((name) => ({ name, isFile: false })),
    ...files.map((name) => ({ name, isFile: true })),
  ];
}

// A change to the question leads back to the result's first page.
const change = (mutate, kind) =>
  doc.change((state) => {
    mutate(state);
    state.page = 0;
  }, kind);

function choose(chosen = null) {
  const fresh = (state) => Object.assign(state, { source: chosen, marks: noMarks(), earlier: [] });
  if (source) change(fresh);
  else doc.adjust(fresh);
}

function question() {
  const paths = (marked) => marked.map((path) => JSON.parse(path));
  return {
    source: source.name,
    is_file: source.isFile,
    refined: earlier.at(-1)?.operators ?? [],
    conditions: Object.entries(marks.conditions).map(([path, typed]) => [JSON.parse(path), typed]),
    joiner: marks.joiner,
    project: paths(marks.project),
    nest: paths(marks.nest),
    unnest: paths(marks.unnest),
    page,
  };
}

async function runQuery() {
  runQuerySoon.cancel(); // or it would overtake this question, and a Refine would be lost
  if (answered !== source?.name) querying.reset();
  answered = source?.name;
  if (!source) return draw();
  if (await querying.run(() => post("query", question()))) return true;
  if (querying.error && !querying.value) await showBareSkeleton();
  return false;
}

// After a reload a refused question has no skeleton yet, and could not be mended without one.
async function showBareSkeleton() {
  const [asked, { error }] = [question(), querying];
  const bare = { source: asked.source, is_file: asked.is_file, refined: asked.refined };
  const answer = await post("query", bare).catch(() => null);
  if (querying.error !== error) return;
  querying.value = answer;
  draw();
}

async function refine() {
  if (!(await runQuery())) return;
  change((state) => {
    earlier.push({ marks, operators: querying.value.operators });
    state.marks = noMarks();
  });
}

const goBack = () => change((state) => (state.marks = earlier.pop().marks));
const turnBy = (pages) => doc.adjust((state) => (state.page = Math.max(0, page + pages)));

function toggle(operator, path) {
  const others = marks[operator].filter((each) => each !== path);
  change(() => (marks[operator] = marks[operator].includes(path) ? others : [...others, path]));
}

function type(path, text) {
  change(() => (text ? (marks.conditions[path] = text) : delete marks.conditions[path]), path);
}

async function download(suffix) {
  const name = source.name
    .split("/")
    .at(-1)
    .replace(/\.\w+$/, "");
  const response = await send("query/download", { body: question(), query: { suffix } });
  const href = URL.createObjectURL(await response.blob());
  h("a", { href, download: `${name}.${suffix}` }).click();
  setTimeout(() => URL.revokeObjectURL(href));
}

function draw() {
  if (listing.error) return fill(element, h(".padded", failure(listing.error)));
  if (!listing.value) return fill(element, busy("Looking for tables…"));
  if (!sources().length) {
    const advice =
      "Run a site, or put a .jsonl, .json, .csv, .xlsx, .parquet or .xml file of objects in the project’s folder.";
    return fill(
      element,
      empty(
        "search",
        "There is nothing to query yet",
        advice,
        button("Go to Runs", () => go("runs"), { look: "primary" }),
      ),
    );
  }
  const { value: answer, error, isBusy } = querying;
  fill(
    element,
    toolbar(),
    answer?.skeleton.variants.flat().length > 0 &&
      h(
        ".question",
        { key: "question" },
        skeleton(withSite(answer.skeleton), { marks, error, onMark: toggle, onType: type }),
        legend(marks, (joiner) => change(() => (marks.joiner = joiner))),
      ),
    h(
      ".results",
      h(
        ".bar",
        h("h2", "Result"),
        isBusy && busy("Querying…"),
        downloading.isBusy && busy("Writing the file…"),
        answer &&
          !error && [
            pager(answer, turnBy),
            downloadButton((suffix) => downloading.run(() => download(suffix)), downloading.isBusy),
          ],
      ),
      h(
        ".scroll",
        { key: `result ${answer?.start}`, "aria-busy": isBusy },
        downloading.error && failure(downloading.error),
        error ? failure(error) : answer && resultTable(answer, source?.name),
      ),
    ),
    answer && !error && commandLine(answer.command),
  );
}

// A stored table may be filled by several sites.
function withSite(table) {
  if (source.isFile || earlier.length) return table;
  const site = { name: "_site", kind: "atom", variants: [] };
  return { ...table, variants: table.variants.map((columns) => [...columns, site]) };
}

function toolbar() {
  const all = sources();
  const option = (each) => h("option", { value: all.indexOf(each) }, each.name);
  const options = (label, own) => own.length > 0 && h("optgroup", { label }, own.map(option));
  const picker = h(
    "select",
    {
      key: "source",
      "aria-label": "Table or file",
      value: all.findIndex((each) => each.name === source?.name && each.isFile === source.isFile),
      onchange: ({ target }) => choose(all[target.value]),
    },
    options(
      "Stored tables",
      all.filter(({ isFile }) => !isFile),
    ),
    options(
      "Files",
      all.filter(({ isFile }) => isFile),
    ),
  );
  const isMarked = [Object.keys(marks.conditions), marks.project, marks.nest, marks.unnest].some(
    ({ length }) => length,
  );
  const clear = () => change((state) => (state.marks = noMarks()));
  return h(
    ".bar",
    picker,
    h(
      ".refined",
      earlier
        .at(-1)
        ?.operators.map(([flag, argument]) => h("span.chip", h("small", flag), argument)),
    ),
    undoButtons(doc),
    earlier.length > 0 && button("Back", goBack, { look: "quiet", icon: "back" }),
    button("Clear", clear, { look: "quiet", disabled: !isMarked }),
    button("Refine", refine, {
      look: "primary",
      disabled: !isMarked,
      title: "Make the result the next skeleton",
    }),
  );
}
