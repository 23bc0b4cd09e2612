// One run: how far it is, what failed, how healthy its columns are, and what it changed.
import { post } from "../shared/api.js";
import { button, capitalised, counted, externalLink, failure, h, notice } from "../shared/dom.js";
import { nestedTable, pageColumn } from "../shared/nested.js";
import { ask, field, inform } from "../shared/overlays.js";
import { go } from "../shared/router.js";

const TONES = { running: "live", published: "good", withheld: "bad", interrupted: "warn" };
const CAUSES_SHOWN = 8;
const CHANGE_TONES = { added: "good", changed: "warn", removed: "bad" };

export function stateBadge({ state, failed, kept, records }) {
  if (state === "published" && failed)
    return h("span.badge.warn", `${failed.toLocaleString("en")} failed`);
  if (state === "published" && !records) return h("span.badge.warn", "No records");
  if (state === "published" && kept) return h("span.badge.warn", `${counted(kept, "page")} kept`);
  return h(`span.badge.${TONES[state] ?? "plain"}`, capitalised(state));
}

export const when = (time) =>
  new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

export function duration({ started, ended }) {
  const seconds = Math.round((new Date(ended) - new Date(started)) / 1000);
  if (!ended) return "";
  if (seconds < 1) return "< 1 s";
  return seconds < 90
    ? `${seconds} s`
    : seconds < 5400
      ? `${Math.round(seconds / 60)} min`
      : `${(seconds / 3600).toFixed(1)} h`;
}

export const total = (run, kind) =>
  Object.values(run.changes).reduce((sum, counts) => sum + counts[kind], 0);

export function figures(run) {
  const isPublished = run.state === "published";
  const shown = [
    ["Pages", run.pages],
    ["Records", run.records],
    ["Failed", run.failed, "bad"],
    ...Object.entries(CHANGE_TONES).map(([kind]) => [
      capitalised(kind),
      isPublished ? total(run, kind) : null,
    ]),
  ];
  const figure = ([label, count, tone]) =>
    h(
      count && tone ? `.figure.${tone}` : ".figure",
      h("dt", label),
      h("dd", count?.toLocaleString("en") ?? "–"),
    );
  return h("dl.figures", shown.map(figure));
}

export function progress({ state, done, invoked, workers }) {
  if (state !== "running" && state !== "interrupted") return null;
  const crew = workers > 1 ? `, by ${counted(workers, "worker")}` : "";
  const text = `${done.toLocaleString("en")} of ${counted(invoked, "page")} found so far${crew}`;
  return h(
    ".progress",
    h("progress", { max: invoked || 1, value: done, "aria-label": "Pages done" }),
    h("span.hint", text),
  );
}

// Why pages gave nothing, the commonest cause first, and what was kept because of that.
export function troubles({ unmatched, causes, keptObjects }) {
  const cause = ({ cause: text, pages, url }) =>
    h("p", h("strong", counted(pages, "page")), `: ${text}. `, externalLink(url, "See one"));
  const lines = [
    ...causes.slice(0, CAUSES_SHOWN).map(cause),
    ...unmatched.map((text) => h("p", text)),
    ...(keptObjects ? [h("p", `${counted(keptObjects, "object")} kept from earlier runs.`)] : []),
  ];
  return lines.length > 0 && notice("warn", lines);
}

export function withheld(run, accept) {
  if (run.state !== "withheld") return null;
  if (!run.records && (run.causes.length || !run.hasGoodRun)) {
    const advice = run.hasGoodRun
      ? "It could read no record, so the last good data stays current. Run it again later."
      : "It found no record. “Edit the script” shows each page as a run is given it.";
    return notice("bad", h("strong", "This run is withheld"), h("p", advice));
  }
  const explanation =
    "It failed its health check, so the last good data stays current. If the site has really changed, accept it.";
  return notice(
    "bad",
    h("strong", "This run is withheld"),
    h("p", explanation),
    button("Accept this run", accept, { look: "small" }),
  );
}

const table = (headings, rows) =>
  h(
    "table.grid",
    h(
      "thead",
      h(
        "tr",
        headings.map((name) => h("th", name)),
      ),
    ),
    h(
      "tbody",
      rows.map((cells) =>
        h(
          "tr",
          cells.map((cell) => h("td", cell)),
        ),
      ),
    ),
  );

const nothing = (text) => h("p.hint.padded", text);

export function failures(run) {
  if (!run.failures.length) return nothing("No page failed.");
  return table(
    ["Page", "Cause"],
    run.failures.map(({ url, cause }) => [h("span.atom.unbroken", externalLink(url)), cause]),
  );
}

export function health(run) {
  if (!run.health.length)
    return nothing(
      run.ended ? "This run has no columns to check." : "Columns are checked when the run ends.",
    );
  const percent = (share) => `${Math.round(100 * share)}%`;
  const before = (now, then, shown = String) =>
    then !== null &&
    then !== undefined &&
    shown(then) !== shown(now) &&
    h("span.hint", ` was ${shown(then)}`);
  const hasTables = new Set(run.health.map((each) => each.table)).size > 1;
  const line = (each) => [
    [hasTables && `${each.table}: `, each.column || "All records"],
    each.column &&
      h(
        "span.fill",
        h("progress", { value: each.fill ?? 0, "aria-label": "Filled" }),
        percent(each.fill ?? 0),
        before(each.fill, each.fill_before, percent),
      ),
    [each.shape, before(each.shape, each.shape_before)],
    each.problem
      ? [
          h("span.problem", capitalised(each.problem)),
          each.sample_url && h("p", externalLink(each.sample_url, "See a sample page")),
        ]
      : h("span.badge.good", "Healthy"),
  ];
  return table(
    ["Column", "Filled", "Shape", "Verdict"],
    run.health.toSorted((a, b) => Boolean(b.problem) - Boolean(a.problem)).map(line),
  );
}

export function repairs(run) {
  if (!run.repairs.length) return nothing("No pattern was repaired.");
  return table(
    ["Pattern", "New version", "What was mended"],
    run.repairs.map((each) => [each.pattern, each.version, each.note]),
  );
}

const kind = {
  name: "Change",
  draw: ({ _change: change }) =>
    h(`span.badge.${CHANGE_TONES[change] ?? "plain"}`, capitalised(change)),
};

async function showStory(site, name, key) {
  const { scheme, objects } = await post("runs/story", { site, table: name, key });
  const run = { name: "Run", draw: ({ _run: id, _time: time }) => `${id} · ${when(time)}` };
  const why = objects.filter((each) => each._evidence);
  inform(`History of ${key.join(", ")}`, [
    h(".scroll", nestedTable(scheme, objects, { before: [run, kind], after: [pageColumn] })),
    why.map((each) =>
      h("p", `${capitalised(each._change)} in run ${each._run}: ${each._evidence}`),
    ),
  ]);
}

// For any object of the table, whether or not this run changed it.
function askForStory(site, name, key) {
  const fields = key.map((column) => field(column, { name: "key", required: true }));
  return ask("Which object’s history?", fields, "Show", (form) =>
    showStory(site, name, form.getAll("key")),
  );
}

// `loaded` is the task that fetches each table's changed objects.
export function changes(run, loaded, site) {
  if (run.state !== "published") return nothing("Changes show once a run is published.");
  if (run.isPruned) return nothing("This run’s history has been pruned.");
  if (loaded.error) return failure(loaded.error);
  return (loaded.value ?? []).map(({ name, scheme, objects }) => {
    const { added, changed, removed } = run.changes[name];
    const key = run.keys[name] ?? [];
    const story = {
      name: "",
      draw: (object, index) =>
        button(
          "History",
          () =>
            showStory(
              site,
              name,
              key.map((column) => String(object[column])),
            ),
          { look: "link", key: `story ${name} ${index}` },
        ),
    };
    const all = added + changed + removed;
    const summary = !all
      ? run.records
        ? "Nothing has changed since the run before."
        : "This run found no records."
      : all > objects.length
        ? `${objects.length} of ${counted(all, "change")} are shown.`
        : "";
    return [
      h(
        ".bar",
        h("h3", name, h("small", summary)),
        key.length > 0 &&
          button("History of…", () => askForStory(site, name, key), {
            look: "small",
            key: `story ${name}`,
          }),
        button("Query this table", () => go("query", { table: name }), {
          look: "small",
          key: `query ${name}`,
        }),
      ),
      nestedTable(scheme, objects, {
        before: [kind, ...(key.length ? [story] : [])],
        after: [pageColumn],
      }),
    ];
  });
}
