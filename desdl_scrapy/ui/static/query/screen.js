// Query: QSByE, the paper's querying by example (DEByE, section 5).
import { debounced, get, post, send, Task } from "../shared/api.js";
import { ScreenDocument } from "../shared/document.js";
import { busy, button, empty, failure, fill, h, iconButton } from "../shared/dom.js";
import { nestedTable, pageColumn, siteColumn } from "../shared/nested.js";
import { menu, toast } from "../shared/overlays.js";
import { go } from "../shared/router.js";
import { undoButtons } from "../shared/undo.js";
import { skeleton } from "./skeleton.js";

const FORMATS = {
  csv: "CSV, unnested",
  xlsx: "Excel workbook",
  json: "JSON",
  jsonl: "JSON Lines",
  parquet: "Parquet",
  xml: "DTOR (XML)",
};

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
const asking = new Task(draw);
const downloading = new Task(draw);
const askSoon = debounced(ask, 350);

doc.listen((why) => {
  ({ source, marks, earlier, page } = doc.state);
  if (why === "typing") askSoon();
  else ask();
});

export const element = h("section.screen.query", { "aria-label": "Query" });

export async function enter(errand) {
  if (!(await listing.run(() => get("query/sources")))) return;
  const wanted = sources().find(({ name }) => name === errand?.table);
  if (wanted || !sources().some(({ name }) => name === source?.name))
    choose(wanted ?? sources()[0]);
  else ask();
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

async function ask() {
  askSoon.cancel(); // or it would overtake this question, and a Refine would be lost
  if (answered !== source?.name) asking.reset();
  answered = source?.name;
  if (!source) return draw();
  if (await asking.run(() => post("query", question()))) return true;
  if (asking.error && !asking.value) await showBareSkeleton();
  return false;
}

// After a reload a refused question has no skeleton yet, and could not be mended without one.
async function showBareSkeleton() {
  const [asked, { error }] = [question(), asking];
  const bare = { source: asked.source, is_file: asked.is_file, refined: asked.refined };
  const answer = await post("query", bare).catch(() => null);
  if (asking.error !== error) return;
  asking.value = answer;
  draw();
}

async function refine() {
  if (!(await ask())) return;
  change((state) => {
    earlier.push({ marks, operators: asking.value.operators });
    state.marks = noMarks();
  });
}

const goBack = () => change((state) => (state.marks = earlier.pop().marks));
const turnTo = (wanted) => doc.adjust((state) => (state.page = wanted));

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
  const { value: answer, error, isBusy } = asking;
  fill(
    element,
    toolbar(),
    answer?.skeleton.variants.flat().length > 0 &&
      h(
        ".question",
        { key: "question" },
        skeleton(withSite(answer.skeleton), { marks, error, onMark: toggle, onType: type }),
        legend(),
      ),
    h(
      ".results",
      h(
        ".bar",
        h("h2", "Result"),
        isBusy && busy("Querying…"),
        downloading.isBusy && busy("Writing the file…"),
        answer && !error && [pager(answer), downloads()],
      ),
      h(
        ".scroll",
        { key: `result ${answer?.start}`, "aria-busy": isBusy },
        downloading.error && failure(downloading.error),
        error ? failure(error) : answer && result(answer),
      ),
    ),
    answer && !error && command(answer.command),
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

function legend() {
  const onchange = ({ target }) => change(() => (marks.joiner = target.value));
  const options = [
    h("option", { value: "and" }, "All conditions"),
    h("option", { value: "or" }, "Any condition"),
  ];
  const examples = ["Books", "~ grisham", "> 50 and < 1,000", "exists"].map((each) =>
    h("code", each),
  );
  return h(
    "p.legend",
    Object.keys(marks.conditions).length > 1 &&
      h(
        "select",
        { key: "joiner", "aria-label": "Conditions to meet", value: marks.joiner, onchange },
        options,
      ),
    h("span", "Type under a column:", examples),
    h("span", h("kbd", "p"), "keep only these"),
    h("span", h("kbd", "n"), "nest: gather rows"),
    h("span", h("kbd", "u"), "unnest: spread over rows"),
  );
}

function pager({ start, objects, total, hasMore }) {
  const number = (count) => count.toLocaleString("en");
  return [
    h(
      "span.hint",
      total
        ? `${number(start + 1)}–${number(start + objects.length)} of ${number(total)}${hasMore ? "+" : ""}`
        : "",
    ),
    iconButton("back", "Previous page", () => turnTo(page - 1), { disabled: !page }),
    iconButton("forward", "Next page", () => turnTo(page + 1), {
      disabled: start + objects.length >= total,
    }),
  ];
}

function downloads() {
  const items = Object.entries(FORMATS).map(([suffix, label]) => ({
    label,
    run: () => downloading.run(() => download(suffix)),
  }));
  return button("Download", (event) => menu(event.currentTarget, items), {
    look: "small",
    icon: "download",
    disabled: downloading.isBusy,
    "aria-haspopup": "menu",
  });
}

function result({ scheme, objects, operators }) {
  if (!objects.length && !operators.length)
    return empty("table", `${source.name} has no objects`, "Choose another table or file above.");
  if (!objects.length)
    return empty(
      "search",
      "No object passes",
      "A bare value must be equal. Put ~ before it to match a part, in any case.",
    );
  return nestedTable(scheme, objects, {
    after: [
      objects.some((each) => each._site) && siteColumn,
      objects.some((each) => each._page) && pageColumn,
    ].filter(Boolean),
  });
}

function command(text) {
  const copy = () =>
    navigator.clipboard.writeText(text).then(() => toast("The command is copied."));
  return h(
    "footer.command",
    h("code", { "aria-label": "The same query as a command" }, text),
    iconButton("copy", "Copy the command", copy),
  );
}
