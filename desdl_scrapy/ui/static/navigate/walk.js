// A walk through a site, and what can be done with it. Nothing here draws.
import { get, post, Task } from "../shared/api.js";
import { button } from "../shared/controls.js";
import { ScreenDocument } from "../shared/document.js";
import { h } from "../shared/dom.js";
import { ask, saveOrAsk, showFailure, toast, warn } from "../shared/overlays.js";
import { argumentsOf, knownArguments, paramFields, rememberArguments } from "../shared/params.js";
import { go } from "../shared/router.js";
import { siteNameOf } from "../shared/site-name.js";

// A walk is { site, script, trail, current }. A stop of its trail is { service, pages, samples },
// and its first page is the one shown.
export const doc = new ScreenDocument("navigate", { walk: null });
export let { walk } = doc.state;
let checked = null; // the script that `checking` is about

export const moving = new Task();
export const checking = new Task();
export const trying = new Task();
const writing = new Task();

doc.listen((why) => {
  ({ walk } = doc.state);
  if (why === "undo" || why === "redo") moving.reset();
});

export const hasUnsavedWork = () => Boolean(walk) && walk.script !== doc.file(walk.site).content;
export const stop = () => walk?.trail[walk.current];
export const shownPage = () => stop()?.pages[0];
const draft = () => ({ site: walk.site, script: walk.script });

// Another walk takes the screen. That is one step, so Undo brings back what was there.
export function replaceWalk(another) {
  if (hasUnsavedWork()) warn("The script that was here is not saved. Undo brings it back.");
  for (const task of [moving, checking, trying]) task.reset();
  checked = null;
  doc.change((state) => (state.walk = another));
}

export async function begin(url, named, render) {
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

export async function reopen(site) {
  const { script, version } = await get("navigate/script", { site });
  replaceWalk({ site, script, trail: [], current: 0 });
  doc.noteFile(site, { content: script, version });
  await openFirstPage(knownArguments(site));
}

async function openFirstPage(given) {
  if (!(await moving.run(() => post("navigate/open", { ...draft(), arguments: given })))) return;
  const { service, page } = moving.value;
  const trail = [{ service, pages: [page], samples: [] }];
  doc.amend(() => Object.assign(walk, { trail, current: 0 }));
}

export async function walkAgain() {
  const given = await askForArguments("Open the first page", "Open");
  if (given) await openFirstPage(given);
}

const here = () => ({
  ...draft(),
  service: stop().service,
  page: shownPage().id,
  arguments: knownArguments(walk.site),
});

// Resolves with the server's answer, or with null. If the script is edited while the page loads,
// the step is sent again with the new text, and with the earlier answer, so the edit stays.
async function record(send) {
  if (moving.isBusy) return null;
  const isDone = await moving.run(async () => {
    let request = here();
    let result = await send(request);
    while (walk && request.script !== walk.script) {
      request = { ...request, script: walk.script };
      result = await send(request, result);
    }
    return result;
  });
  return isDone ? moving.value : null;
}

export async function step(action) {
  const send = (request, earlier) =>
    post("navigate/step", { ...request, ...action, arrived: earlier?.page.id });
  const result = await record(send);
  if (!result) return;
  const { script, service, page, secrets, samples, isRefused } = result;
  rememberArguments(walk.site, secrets);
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
export async function showAgain(route, more) {
  const result = await record((request) => post(`navigate/${route}`, { ...request, ...more }));
  if (!result) return;
  doc.change(() => {
    walk.script = result.script;
    stop().pages = [result.page];
  });
  if (route === "scroll") toast("Scrolling brought more, and the script will scroll to the end.");
}

export function goBackTo(index) {
  moving.reset(); // a step that is under way would be added to the wrong stop
  doc.adjust(() => (walk.current = index));
}

export async function teach() {
  const { service, pages, samples } = stop();
  const taught = await post("navigate/pattern", here());
  go("teach", { site: walk.site, service, pages, samples, ...taught });
}

// Teach has saved a pattern, and may have changed the script's file to follow it. A script with no
// unsaved edits becomes that file. Any other gets the same changes here.
export async function usePattern({ site, use, script: file }) {
  if (walk?.site !== site) return;
  const { content, version } = doc.file(site);
  const isCurrent = version === file.before;
  const from = isCurrent && walk.script === content ? file.content : walk.script;
  const renamed = from === walk.script ? use.renamed : {};
  const { script } = await post("navigate/extract", { ...use, renamed, script: from });
  if (isCurrent) doc.noteFile(site, { content: file.content, version: file.version });
  doc.change(() => (walk.script = script));
  if (use.is_rendered && use.service === stop()?.service && !shownPage().isRendered)
    await showAgain("show", { render: true });
}

// Asks only if the script needs a value that the tab does not know.
async function askForArguments(title, action) {
  const { params } = await post("navigate/check", draft());
  const given = Object.fromEntries(
    Object.entries(knownArguments(walk.site)).filter(([name]) =>
      params.some((each) => each.name === name),
    ),
  );
  if (params.every(({ name, isNeeded }) => !isNeeded || name in given)) return given;
  const read = (form) => argumentsOf(walk.site, params, form);
  return ask(title, paramFields(walk.site, params), action, read);
}

export async function tryOut() {
  const given = !trying.isBusy && (await askForArguments("Try the script", "Try"));
  if (given && !trying.isBusy)
    trying.run(() => post("navigate/try", { ...draft(), arguments: given }));
}

export async function save() {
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

export function check() {
  if (!walk || (walk.script === checked && !checking.error)) return;
  checked = walk.script;
  checking.run(() => post("navigate/check", draft()));
}
