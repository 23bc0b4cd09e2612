// Navigate: walking a site writes the script that walks it again.
import { debounced, get, post, Task } from "../shared/api.js";
import { ScreenDocument } from "../shared/document.js";
import {
  busy,
  button,
  clipped,
  empty,
  failure,
  fill,
  h,
  icon,
  iconButton,
  notice,
} from "../shared/dom.js";
import {
  ask,
  checkbox,
  field,
  menu,
  saveOrAsk,
  showFailure,
  toast,
  warn,
} from "../shared/overlays.js";
import { argumentsOf, known, paramFields, remember, siteNameOf } from "../shared/params.js";
import { go, hear } from "../shared/router.js";
import { SourceView } from "../shared/source-view.js";
import { split } from "../shared/split.js";
import { undoButtons, undoByKey } from "../shared/undo.js";
import { scriptEditor } from "./editor.js";
import { entriesFor, isSubmitter } from "./forms.js";
import { trialPanel } from "./trial.js";

// A walk is { site, script, trail, current }. A stop of its trail is { service, pages, samples },
// and its first page is the one shown.
export const doc = new ScreenDocument("navigate", { walk: null });
let { walk } = doc.state;
let checked = null; // the script that the verdict is about
let sites = [];
let trialTab = "records";

const moving = new Task(drawSource);
const checking = new Task(drawScript);
const trying = new Task(() => [drawScript(), drawTrial()]);
const writing = new Task(() => {});
const view = new SourceView({
  onPoint: point,
  hasLiveControls: true,
  onShortcut: (event) => undoByKey(doc, event),
});
const checkSoon = debounced(check);
const editor = scriptEditor((text) => doc.change(() => (walk.script = text), "typing"));

doc.listen((why) => {
  ({ walk } = doc.state);
  if (why === "undo" || why === "redo") moving.reset();
  if (why === "typing") {
    drawScript();
    checkSoon();
  } else {
    draw();
    check();
  }
});
hear("pattern saved", usePattern);

const parts = {
  bar: h("div"),
  state: h(".source-state"),
  tools: h(".bar"),
  intro: h(".intro"),
  verdict: h(".verdict"),
  trial: h(".results"),
};
export const element = h(
  "section.screen.navigate",
  { "aria-label": "Navigate" },
  split(
    h(".pane", parts.bar, parts.state, view.element),
    h(".pane", parts.tools, parts.intro, editor.element, parts.verdict, parts.trial),
  ),
);

export const hasUnsavedWork = () => Boolean(walk) && walk.script !== doc.file(walk.site).content;
const stop = () => walk?.trail[walk.current];
const draft = () => ({ site: walk.site, script: walk.script });

export async function enter(errand) {
  draw();
  check();
  if (errand?.folder) return reopen(errand.folder);
  sites = await get("runs/sites");
  drawSource();
}

// Another walk takes the screen. That is one step, so Undo brings back what was there.
function replaceWalk(another) {
  if (hasUnsavedWork()) warn("The script that was here is not saved. Undo brings it back.");
  for (const task of [moving, checking, trying]) task.reset();
  checked = null;
  doc.change((state) => (state.walk = another));
}

async function begin(url, named, render) {
  const isOpen = await moving.run(async () => {
    const page = await post("pages", { url, render });
    const site = named || siteNameOf(page.url);
    return { site, page, ...(await post("navigate/begin", { site, page: page.id })) };
  });
  if (!isOpen) return;
  const { site, page, script, service } = moving.value;
  doc.noteFile(site, {}); // a file of this name is not this script's, so saving asks first
  replaceWalk({ site, script, trail: [{ service, pages: [page], samples: [] }], current: 0 });
}

async function reopen(site) {
  const { script, version } = await get("navigate/script", { site });
  replaceWalk({ site, script, trail: [], current: 0 });
  doc.noteFile(site, { content: script, version });
  await openFirstPage(known(site));
}

async function openFirstPage(given) {
  if (!(await moving.run(() => post("navigate/open", { ...draft(), arguments: given })))) return;
  const { service, page } = moving.value;
  const trail = [{ service, pages: [page], samples: [] }];
  doc.amend(() => Object.assign(walk, { trail, current: 0 }));
}

async function walkAgain() {
  const given = await askForArguments("Open the first page", "Open");
  if (given) await openFirstPage(given);
}

async function point({ node: pointed, box }) {
  if (moving.isBusy) return;
  const { copy } = view;
  const { node, label, groups } = await post("navigate/inspect", {
    page: stop().pages[0].id,
    node: pointed,
  });
  const target = copy.elements[node];
  const entries = entriesFor(copy, target);
  if (isSubmitter(target) && entries.length) return step({ action: "one", node, entries });
  const outline = (nodes) => () => copy.mark(nodes.map((each) => ({ node: each, colour: 0 })));
  const column = field("Keep each link’s text as the column", {
    placeholder: "Optional, such as Category",
    pattern: "\\p{L}[^$\\{\\}]*",
  });
  const named = () => column.querySelector("input").value;
  const all = ({ path, nodes }, index) => ({
    label: index ? `Or a group of ${nodes.length}` : `All ${nodes.length} like this`,
    hint: path,
    preview: outline(nodes),
    run: () => step({ action: "all", node, path, column: named() }),
  });
  const items = [
    h("p.menu-title", clipped(label, 70)),
    ...groups.slice(0, 3).map(all),
    column,
    "-",
    {
      label: "Next page",
      hint: "Does the same there, until the last page",
      preview: outline([node]),
      run: () => step({ action: "next", node }),
    },
    {
      label: "Just this one",
      hint: "Goes where it leads",
      preview: outline([node]),
      run: () => step({ action: "one", node, entries, column: named() }),
    },
  ];
  menu(box, items, outline([]));
}

const here = () => ({
  ...draft(),
  service: stop().service,
  page: stop().pages[0].id,
  arguments: known(walk.site),
});

// What is typed in the editor while a page loads stays: `again` writes the step into the new text.
async function record(first, again) {
  if (moving.isBusy) return null;
  const isDone = await moving.run(async () => {
    let request = here();
    let result = await first(request);
    while (walk && request.script !== walk.script) {
      request = { ...request, script: walk.script };
      result = await again(request, result);
    }
    return result;
  });
  return isDone ? moving.value : null;
}

async function step(action) {
  const send = (request, earlier) =>
    post("navigate/step", {
      ...request,
      ...action,
      arrived: earlier?.page.id,
    });
  const result = await record(send, send);
  if (!result) return;
  const { script, service, page, secrets, samples, isRefused } = result;
  remember(walk.site, secrets);
  doc.change(() => {
    walk.script = script;
    if (isRefused) stop().pages = [page];
    else if (action.action === "next") stop().pages = [stop().pages[0], page];
    else walk.trail.splice(++walk.current, Infinity, { service, pages: [page], samples });
  });
  if (action.action === "next")
    toast("The next page opened, and the script will follow it to the last.");
}

// `route` shows the same page in another way: with its scripts, after a wait, or scrolled.
async function showAgain(route, more) {
  const send = (request) => post(`navigate/${route}`, { ...request, ...more });
  const result = await record(send, send);
  if (!result) return drawBar();
  doc.change(() => {
    walk.script = result.script;
    stop().pages = [result.page];
  });
  if (route === "scroll") toast("Scrolling brought more, and the script will scroll to the end.");
}

async function teach() {
  const { service, pages, samples } = stop();
  const taught = await post("navigate/pattern", here());
  go("teach", { site: walk.site, service, pages, samples, ...taught });
}

// Teach has saved a pattern, and may have changed the script's file to follow it.
async function usePattern({ site, use, script: file }) {
  if (walk?.site !== site) return;
  const { content, version } = doc.file(site);
  const isCurrent = version === file.before;
  const from = isCurrent && walk.script === content ? file.content : walk.script;
  const renamed = from === walk.script ? use.renamed : {};
  const { script } = await post("navigate/extract", { ...use, renamed, script: from });
  if (isCurrent) doc.noteFile(site, { content: file.content, version: file.version });
  doc.change(() => (walk.script = script));
  if (use.is_rendered && use.service === stop()?.service && !stop().pages[0].isRendered)
    await showAgain("show", { render: true });
}

// Asks only if the script needs a value that the tab does not know.
async function askForArguments(title, action) {
  const { params } = await post("navigate/check", draft());
  const given = Object.fromEntries(
    Object.entries(known(walk.site)).filter(([name]) => params.some((each) => each.name === name)),
  );
  if (params.every(({ name, isNeeded }) => !isNeeded || name in given)) return given;
  const read = (form) => argumentsOf(walk.site, params, form);
  return ask(title, paramFields(walk.site, params), action, read);
}

async function tryOut() {
  const given = !trying.isBusy && (await askForArguments("Try the script", "Try"));
  if (given && !trying.isBusy)
    trying.run(() => post("navigate/try", { ...draft(), arguments: given }));
}

async function save() {
  if (writing.isBusy) return;
  const saving = draft();
  const { version } = doc.file(saving.site);
  const write = (replace) => post("navigate/save", { ...saving, version, replace });
  if (!(await writing.run(() => saveOrAsk(write)))) return showFailure(writing.error);
  const { value: result } = writing;
  if (!result) return;
  doc.noteFile(saving.site, { content: saving.script, version: result.version });
  toast(
    "Saved ",
    h("code", result.file),
    button("Run it", () => go("runs", { folder: saving.site }), { look: "small" }),
  );
}

function check() {
  if (!walk || (walk.script === checked && !checking.error)) return;
  checked = walk.script;
  checking.run(() => post("navigate/check", draft()));
}

function draw() {
  if (element.hidden) return;
  for (const each of [drawBar, drawSource, drawScript, drawTrial]) each();
  view.show(stop()?.pages[0]);
}

function drawBar() {
  if (walk || !parts.bar.querySelector("form")) fill(parts.bar, walk ? trail() : addressBar());
}

function addressBar() {
  const address = h("input.address", {
    required: true,
    "aria-label": "Address of the first page",
    placeholder: "https://shop.example/",
    spellcheck: "false",
  });
  const site = h("input.site-name", {
    "aria-label": "Name of the site",
    placeholder: "Name (optional)",
  });
  const scripts = checkbox("Run scripts", {});
  const onsubmit = (event) => {
    event.preventDefault();
    begin(address.value, site.value.trim(), scripts.firstChild.checked || null);
  };
  return h("form.bar", { onsubmit }, address, site, scripts, h("button.button.primary", "Start"));
}

function trail() {
  const visit = (index) => {
    moving.reset(); // a step that is under way would be added to the wrong stop
    doc.adjust(() => (walk.current = index));
  };
  const crumb = ({ service, pages }, index) => [
    index > 0 && icon("forward"),
    h(
      "button.crumb",
      {
        key: `stop ${index}`,
        title: pages[0].url,
        "aria-current": index === walk.current,
        onclick: () => visit(index),
      },
      service,
    ),
  ];
  const page = stop()?.pages[0];
  return [
    h(
      ".bar",
      iconButton("again", "Open the first page afresh", walkAgain),
      h("nav.trail", { "aria-label": "Pages so far" }, walk.trail.map(crumb)),
      button("Teach this page", teach, { icon: "table", disabled: !page }),
    ),
    page &&
      h(
        ".page-strip",
        h("span.location", page.url),
        checkbox("Run scripts", {
          key: "scripts",
          checked: page.isRendered,
          onchange: ({ target }) => showAgain("show", { render: target.checked }),
        }),
        button("Wait for more", () => showAgain("wait"), {
          look: "quiet.small",
          title: "For a list that comes late",
        }),
        button("Scroll for more", () => showAgain("scroll"), {
          look: "quiet.small",
          title: "For a list that grows as it is scrolled",
        }),
      ),
  ];
}

function drawSource() {
  const page = stop()?.pages[0];
  const notes = new Set(stop()?.pages.flatMap((each) => each.notes)); // the next page's too
  view.element.hidden = !page;
  const recent = h(
    ".recent",
    h("h3", "Or go on with a site"),
    sites.map(({ name, folder, clash }) =>
      button(clash ? `${name} (${folder})` : name, () => reopen(folder), { look: "small" }),
    ),
  );
  fill(
    parts.state,
    moving.isBusy && busy("Opening the page…"),
    !moving.isBusy && moving.error && failure(moving.error),
    [...notes].map((note) => notice("warn", note)),
    !walk &&
      !moving.isBusy &&
      empty(
        "route",
        "Start at a site’s first page",
        "Enter its address above. Then click through the site as a visitor would.",
        sites.length > 0 && recent,
      ),
    walk &&
      !page &&
      !moving.isBusy &&
      empty(
        "route",
        "There is no page to show",
        "You can still edit the script, try it and save it.",
        button("Open the first page", walkAgain),
      ),
  );
}

function drawScript() {
  const { value: verdict, error } = checking;
  const isReady = Boolean(walk) && !error;
  fill(
    parts.tools,
    h("h1", "Script", walk && h("small", walk.site, hasUnsavedWork() && " · not saved")),
    undoButtons(doc),
    button("New", () => replaceWalk(null) ?? enter(), { look: "quiet", disabled: !walk }),
    button("Try", tryOut, { icon: "play", disabled: !isReady || trying.isBusy }),
    button("Save", save, { look: "primary", disabled: !isReady }),
  );
  editor.element.hidden = !walk;
  editor.show(walk?.script ?? "", error?.line);
  const steps = [
    ["Click a link", "and say “all like this” or “next page”. Or fill in a form, and submit it."],
    ["Teach the page", "that has the data, by clicking two or three examples."],
    ["Try it", "on a few pages, save it, and run it."],
  ];
  fill(
    parts.intro,
    !walk &&
      h(
        "ol.steps",
        steps.map(([what, how]) => h("li", h("strong", what), ` ${how}`)),
      ),
  );
  const advice = verdict?.hasOutput
    ? "The script is valid. Try it on a few pages, and save it."
    : "Click a link or fill in a form. When you reach the data, teach that page.";
  const doubts = verdict?.hasOutput ? verdict.warnings : [];
  fill(
    parts.verdict,
    walk &&
      (error
        ? failure(error)
        : doubts.length
          ? notice(
              "warn",
              doubts.map((each) => h("p", each)),
            )
          : verdict && h("p", icon(verdict.hasOutput ? "check" : "point"), advice)),
  );
}

function drawTrial() {
  const choose = (tab) => {
    trialTab = tab;
    drawTrial();
  };
  const close = () => {
    trying.reset();
    draw();
  };
  parts.trial.hidden = !(trying.value || trying.error || trying.isBusy);
  fill(parts.trial, trialPanel(trying, trialTab, choose, close));
}
