// Query: QSByE, the paper's querying by example (DEByE, section 5).
import { debounced, get, post, send, Task } from "../shared/api.js";
import { busy, button, empty, failure, fill, h, iconButton } from "../shared/dom.js";
import { nestedTable, pageColumn } from "../shared/nested.js";
import { menu, toast } from "../shared/overlays.js";
import { go } from "../shared/router.js";
import { skeleton } from "./skeleton.js";

const FORMATS = {
  csv: "CSV, unnested",
  xlsx: "Excel workbook",
  json: "JSON",
  jsonl: "JSON Lines",
  parquet: "Parquet",
  xml: "DTOR (XML)",
};

const noMarks = () => ({
  conditions: new Map(),
  project: new Set(),
  nest: new Set(),
  unnest: new Set(),
  joiner: "and",
});

let source = null; // { name, isFile }
let marks = noMarks();
let earlier = []; // for each Refine, { marks, operators }
let page = 0;

const listing = new Task(draw);
const asking = new Task(draw);
const askSoon = debounced(ask, 350);

export const element = h("section.screen.query", { "aria-label": "Query" });

export async function enter(errand) {
  if (!(await listing.run(() => get("query/sources")))) return;
  const wanted = sources().find(({ name }) => name === errand?.table);
  if (wanted || !source) choose(wanted ?? sources()[0]);
  else ask();
}

function sources() {
  const { tables = [], files = [] } = listing.value ?? {};
  return [
    ...tables.map((name) => ({ name, isFile: false })),
    ...files.map((name) => ({ name, isFile: true })),
  ];
}

function choose(chosen) {
  [source, marks, earlier] = [chosen, noMarks(), []];
  asking.reset();
  if (source) ask();
}

function question() {
  const paths = (marked) => [...marked].map((path) => JSON.parse(path));
  return {
    source: source.name,
    is_file: source.isFile,
    refined: earlier.at(-1)?.operators ?? [],
    conditions: [...marks.conditions].map(([path, typed]) => [JSON.parse(path), typed]),
    joiner: marks.joiner,
    project: paths(marks.project),
    nest: paths(marks.nest),
    unnest: paths(marks.unnest),
    page,
  };
}

function ask(wantedPage = 0) {
  askSoon.cancel(); // or it would overtake this question, and a Refine would be lost
  page = wantedPage;
  return asking.run(() => post("query", question()));
}

async function refine() {
  if (!(await ask())) return;
  earlier.push({ marks, operators: asking.value.operators });
  marks = noMarks();
  ask();
}

function goBack() {
  ({ marks } = earlier.pop());
  ask();
}

function toggle(operator, path) {
  if (!marks[operator].delete(path)) marks[operator].add(path);
  ask();
}

function type(path, text) {
  if (text) marks.conditions.set(path, text);
  else marks.conditions.delete(path);
  askSoon();
}

async function download(suffix) {
  const response = await send("query/download", { body: question(), query: { suffix } });
  const href = URL.createObjectURL(await response.blob());
  h("a", {
    href,
    download: `${source.name
      .split("/")
      .at(-1)
      .replace(/\.\w+$/, "")}.${suffix}`,
  }).click();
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
      h(".question", { key: "question" }, skeleton(answer.skeleton, marks, toggle, type), legend()),
    h(
      ".results",
      h(
        ".bar",
        h("h2", "Result"),
        isBusy && busy("Querying…"),
        answer && !error && [pager(answer), downloads()],
      ),
      h(
        ".scroll",
        { key: `result ${answer?.start}`, "aria-busy": isBusy },
        error ? failure(error) : answer && result(answer),
      ),
    ),
    answer && !error && command(answer.command),
  );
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
  const isMarked = [marks.conditions, marks.project, marks.nest, marks.unnest].some(
    ({ size }) => size,
  );
  const clear = () => {
    marks = noMarks();
    ask();
  };
  return h(
    ".bar",
    picker,
    h(
      ".refined",
      earlier
        .at(-1)
        ?.operators.map(([flag, argument]) => h("span.chip", h("small", flag), argument)),
    ),
    earlier.length > 0 && button("Back", goBack, { look: "quiet", icon: "undo" }),
    button("Clear", clear, { look: "quiet", disabled: !isMarked }),
    button("Refine", refine, {
      look: "primary",
      disabled: !isMarked,
      title: "Make the result the next skeleton",
    }),
  );
}

function legend() {
  const onchange = ({ target }) => {
    marks.joiner = target.value;
    ask();
  };
  const options = [
    h("option", { value: "and" }, "All conditions"),
    h("option", { value: "or" }, "Any condition"),
  ];
  const examples = ["Books", "~ grisham", "< 30", "exists"].map((each) => h("code", each));
  return h(
    "p.legend",
    marks.conditions.size > 1 &&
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
    iconButton("back", "Previous page", () => ask(page - 1), { disabled: !page }),
    iconButton("forward", "Next page", () => ask(page + 1), {
      disabled: start + objects.length >= total,
    }),
  ];
}

function downloads() {
  const items = Object.entries(FORMATS).map(([suffix, label]) => ({
    label,
    run: () => download(suffix),
  }));
  return button("Download", (event) => menu(event.currentTarget, items), {
    look: "small",
    icon: "download",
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
    after: objects.some((each) => each._page) ? [pageColumn] : [],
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
