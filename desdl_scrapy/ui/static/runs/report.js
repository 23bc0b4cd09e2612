// One run: how far it is, what failed, and how healthy its columns are.
import { button, externalLink, grid, hint, notice } from "../shared/controls.js";
import { h } from "../shared/dom.js";
import { capitalised, counted, numeral } from "../shared/words.js";

const TONES = { running: "live", published: "good", withheld: "bad", interrupted: "warn" };
const CAUSES_SHOWN = 8;
const CHANGE_KINDS = ["added", "changed", "removed"];

export function stateBadge({ state, failed, kept, records }) {
  if (state === "published" && failed) return h("span.badge.warn", `${numeral(failed)} failed`);
  if (state === "published" && !records) return h("span.badge.warn", "No records");
  if (state === "published" && kept) return h("span.badge.warn", `${counted(kept, "page")} kept`);
  return h(`span.badge.${TONES[state] ?? "plain"}`, capitalised(state));
}

export const when = (time) =>
  new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

function duration({ started, ended }) {
  if (!ended) return "";
  const seconds = Math.round((new Date(ended) - new Date(started)) / 1000);
  if (seconds < 1) return "< 1 s";
  if (seconds < 90) return `${seconds} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

const total = (run, kind) =>
  Object.values(run.changes).reduce((sum, counts) => sum + counts[kind], 0);

export function summary(run, accept) {
  const facts = [
    when(run.started),
    duration(run),
    run.isLimited && "cut short by its limit",
    run.forbidden && `${counted(run.forbidden, "page")} forbidden by robots.txt`,
    ...Object.entries(run.parameters).map(([name, value]) => `${name}=${value}`),
  ];
  return h(
    ".card.summary",
    h(
      "header.title",
      h("h2", `Run ${run.id}`),
      stateBadge(run),
      h("span.hint", facts.filter(Boolean).join(" · ")),
    ),
    progress(run),
    run.state === "interrupted" &&
      !run.hasOwnScript &&
      notice("warn", "The script or a pattern has changed since, so this run cannot be resumed."),
    figures(run),
    troubles(run),
    withheld(run, accept),
  );
}

function figures(run) {
  const isPublished = run.state === "published";
  const shown = [
    ["Pages", run.pages],
    ["Records", run.records],
    ["Failed", run.failed, "bad"],
    ...CHANGE_KINDS.map((kind) => [capitalised(kind), isPublished ? total(run, kind) : null]),
  ];
  const figure = ([label, count, tone]) =>
    h(
      count && tone ? `.figure.${tone}` : ".figure",
      h("dt", label),
      h("dd", count === null ? "–" : numeral(count)),
    );
  return h("dl.figures", shown.map(figure));
}

function progress({ state, done, invoked, workers }) {
  if (state !== "running" && state !== "interrupted") return null;
  const crew = workers > 1 ? `, by ${counted(workers, "worker")}` : "";
  const text = `${numeral(done)} of ${counted(invoked, "page")} found so far${crew}`;
  return h(
    ".progress",
    h("progress", { max: invoked || 1, value: done, "aria-label": "Pages done" }),
    h("span.hint", text),
  );
}

// Why pages gave nothing, the commonest cause first, and what was kept because of that.
function troubles({ unmatched, causes, keptObjects }) {
  const cause = ({ cause: text, pages, url }) =>
    h("p", h("strong", counted(pages, "page")), `: ${text}. `, externalLink(url, "See one"));
  const lines = [
    ...causes.slice(0, CAUSES_SHOWN).map(cause),
    ...unmatched.map((text) => h("p", text)),
    ...(keptObjects ? [h("p", `${counted(keptObjects, "object")} kept from earlier runs.`)] : []),
  ];
  return lines.length > 0 && notice("warn", lines);
}

function withheld(run, accept) {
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
  grid(
    headings,
    rows.map((cells) =>
      h(
        "tr",
        cells.map((cell) => h("td", cell)),
      ),
    ),
  );

export function failures(run) {
  if (!run.failures.length) return hint("No page failed.");
  return table(
    ["Page", "Cause"],
    run.failures.map(({ url, cause }) => [h("span.atom.unbroken", externalLink(url)), cause]),
  );
}

export function health(run) {
  if (!run.health.length)
    return hint(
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
  if (!run.repairs.length) return hint("No pattern was repaired.");
  return table(
    ["Pattern", "New version", "What was mended"],
    run.repairs.map((each) => [each.pattern, each.version, each.note]),
  );
}

// `pin` is given the id of the run to show, or null for whichever is the newest.
export function allRuns(runs, pin) {
  const counts = (run) => [run.pages, run.records, ...CHANGE_KINDS.map((kind) => total(run, kind))];
  const line = (run, index) =>
    h(
      "tr",
      h(
        "td",
        button(`Run ${run.id}`, () => pin(index ? run.id : null), { look: "link" }),
      ),
      h("td", stateBadge(run)),
      h("td.nowrap", when(run.started)),
      h("td.number", duration(run)),
      counts(run).map((count) => h("td.number", numeral(count))),
    );
  const numeric = ["Took", "Pages", "Records", ...CHANGE_KINDS.map(capitalised)];
  return grid(
    ["Run", "State", "Started", ...numeric.map((name) => h("th.number", name))],
    runs.map(line),
  );
}
