// Runs: the project's sites, and their runs as they go.
import { get, post, Task } from "../shared/api.js";
import { busy, button, empty, failure, field, notice, tabs } from "../shared/controls.js";
import { ScreenDocument } from "../shared/document.js";
import { fill, h } from "../shared/dom.js";
import { ask } from "../shared/overlays.js";
import { argumentsOf, paramFields } from "../shared/params.js";
import { go } from "../shared/router.js";
import { changedObjects } from "./changes.js";
import * as report from "./report.js";

const POLL_MILLISECONDS = { busy: 500, idle: 3000 };

export const doc = new ScreenDocument("runs", {
  folder: "", // the site that is shown
  pinned: null, // the id of the run that is shown, unless that is the newest
  tab: null, // until one is chosen, the most urgent
});
let sites = null;
let run = null;
let error = null;
let timer;
let lastSeen = "";
let turn = 0;

const changes = new Task(draw);
const starting = new Task(draw);

export const element = h("section.screen.runs", { "aria-label": "Runs" });

const site = () => sites?.find(({ folder }) => folder === doc.state.folder);
const isLive = ({ process, runs }) => process?.isRunning || runs[0]?.state === "running";

export async function enter(errand) {
  draw();
  await (errand?.folder ? choose(errand.folder) : refresh());
  if (errand?.isToRun && site()?.folder === errand.folder) start(site());
}

function choose(folder, pinned = null) {
  doc.adjust((state) => Object.assign(state, { folder, pinned, tab: null }));
  starting.reset();
  return refresh();
}

async function refresh() {
  const mine = ++turn;
  clearTimeout(timer);
  try {
    const chosen = site()?.name ?? "";
    const listed = await get("runs/sites", { chosen });
    if (mine !== turn) return;
    const shown = listed.find(({ folder }) => folder === doc.state.folder);
    if (listed.length && !shown) return choose(listed[0].folder);
    if (shown && shown.name !== chosen) {
      sites = listed;
      return refresh();
    }
    const id = shown?.runs.find((each) => each.id === doc.state.pinned)?.id ?? shown?.runs[0]?.id;
    const details = id ? await get(`runs/${id}`) : null;
    if (mine !== turn) return;
    const isOther = details?.id !== run?.id || details?.state !== run?.state;
    [sites, run, error] = [listed, details, null];
    if (isOther) loadChanges();
  } catch (refusal) {
    error = refusal;
  }
  const seen = JSON.stringify([sites, run, doc.state, error?.message]);
  if (seen !== lastSeen) draw();
  lastSeen = seen;
  clearTimeout(timer);
  if (!element.hidden)
    timer = setTimeout(refresh, POLL_MILLISECONDS[sites?.some(isLive) ? "busy" : "idle"]);
}

function loadChanges() {
  changes.reset();
  if (run?.state !== "published" || run.isPruned) return;
  const { id } = run;
  const load = async (name) => ({ name, ...(await get(`runs/${id}/changes`, { table: name })) });
  changes.run(() => Promise.all(Object.keys(run.changes).map(load)));
}

async function start(shown, how) {
  if (!starting.isBusy && (await starting.run(() => launch(shown, how)))) choose(shown.folder);
}

async function launch({ name, folder }, { resumed, withOptions } = {}) {
  const params = await get("runs/params", { site: name });
  const send = (form) =>
    post("runs/start", {
      site: name,
      arguments: { ...resumed?.parameters, ...argumentsOf(folder, asked, form) },
      limit: Number(form.get("limit")) || null,
      resume: Boolean(resumed),
    });
  const asked = params.filter((param) => !resumed || param.isSecret);
  if (withOptions || asked.some((param) => param.isNeeded)) {
    const limit = field("Stop after this many pages", {
      name: "limit",
      type: "number",
      min: 1,
      placeholder: "No limit",
    });
    await ask(`Run ${name}`, [paramFields(folder, asked), !resumed && limit], "Start", send);
  } else await send(new FormData());
  await refresh();
}

async function accept() {
  const question = h(
    "p",
    "What it found becomes the current data, and what it did not find is removed.",
  );
  const send = () => post(`runs/${run.id}/accept`).then(() => true);
  if (await ask(`Accept run ${run.id}?`, question, "Accept", send)) refresh();
}

function draw() {
  if (!sites)
    return fill(element, error ? h(".padded", failure(error)) : busy("Looking for sites…"));
  if (!sites.length) {
    const action = button("Go to Start", () => go("start"), { look: "primary" });
    return fill(
      element,
      empty(
        "play",
        "There is no site to run yet",
        "Give its address, and check the suggested table. It will be saved in patterns/.",
        action,
      ),
    );
  }
  fill(
    element,
    h(
      "nav.sidebar",
      { key: "sites", "aria-label": "Sites" },
      h("h2", "Sites"),
      sites.map(siteEntry),
    ),
    h(
      ".detail",
      { key: `site ${doc.state.folder}` },
      [error, starting.error].map((each) => each && failure(each)),
      site() && sitePage(site()),
    ),
  );
}

function siteEntry({ name, folder, runs: [last], process, clash }) {
  return h(
    "button.entry",
    {
      key: `entry ${folder}`,
      "aria-current": folder === doc.state.folder,
      onclick: () => choose(folder),
    },
    h("strong", name),
    clash
      ? h("span.badge.bad", "Same name")
      : process?.isRunning
        ? report.stateBadge({ state: "running" })
        : last && report.stateBadge(last),
    h("small", last ? report.when(last.started) : "Never run"),
  );
}

function sitePage(shown) {
  const { name, folder, runs, process, clash } = shown;
  const isStarting = process?.isRunning && runs[0]?.state !== "running" && !process.isStopping;
  // A run that ended has its own report. The log is for one that never began or never closed.
  const isUnexplained = process?.log && !process.log.includes(`Run ${runs[0]?.id}`);
  return [
    h(
      "header.title",
      h("h1", name),
      button("Edit the script", () => go("navigate", { folder }), { look: "quiet" }),
      !clash && actions(shown),
    ),
    clash && notice("bad", h("strong", clash), h("p", "Change the NAME of one.")),
    isStarting && busy("Starting…"),
    isUnexplained &&
      notice("bad", h("strong", "The run could not be made"), h("pre.log", process.log)),
    !runs.length &&
      !isStarting &&
      !isUnexplained &&
      h(
        ".card",
        empty(
          "play",
          "This site has not been run",
          "Run it to store its records. The next run will show what has changed.",
        ),
      ),
    run && runs.some(({ id }) => id === run.id) && runCard(runs),
  ];
}

function actions(shown) {
  const { name, runs, process } = shown;
  if (process?.isRunning) {
    const stop = () => post("runs/stop", { site: name }).then(refresh);
    return button(process.isStopping ? "Stopping…" : "Stop", stop, {
      icon: "stop",
      key: "action",
      disabled: process.isStopping,
    });
  }
  if (starting.isBusy)
    return button("Run", null, { look: "primary", icon: "play", key: "action", disabled: true });
  if (isLive(shown)) return h("span.hint", "Started elsewhere");
  return [
    button("Options…", () => start(shown, { withOptions: true })),
    run?.id === runs[0]?.id &&
      run?.state === "interrupted" &&
      run.hasOwnScript &&
      button("Resume", () => start(shown, { resumed: run })),
    button("Run", () => start(shown), { look: "primary", icon: "play", key: "action" }),
  ];
}

function runCard(runs) {
  const problems = run.health.filter(({ problem }) => problem).length;
  const badge = (count, tone) => count > 0 && h(`span.badge.${tone}`, count);
  const choices = [
    ["changes", "Changes"],
    ["failures", ["Failures", badge(run.failed, "bad")]],
    ["health", ["Column health", badge(problems, "bad")]],
    ["repairs", ["Repairs", badge(run.repairs.length, "warn")]],
    ["history", ["All runs", badge(runs.length, "plain")]],
  ];
  const shown = doc.state.tab ?? (run.failed ? "failures" : problems ? "health" : "changes");
  const chooseTab = (id) => {
    doc.adjust((state) => (state.tab = id));
    draw();
  };
  const panels = {
    changes: () => changedObjects(run, changes, site().name),
    failures: () => report.failures(run),
    health: () => report.health(run),
    repairs: () => report.repairs(run),
    history: () => report.allRuns(runs, (id) => choose(doc.state.folder, id)),
  };
  return [
    report.summary(run, accept),
    h(
      ".card",
      h(".bar", tabs("Report", choices, shown, chooseTab)),
      h(".report", { key: `report ${shown}` }, panels[shown]()),
    ),
  ];
}
