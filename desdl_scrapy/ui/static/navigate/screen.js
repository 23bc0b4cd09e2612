// Navigate: walking a site writes the script that walks it again.
import { debounced, get } from "../shared/api.js";
import { busy, button, empty, failure, icon, notice, warnings } from "../shared/controls.js";
import { fill, h } from "../shared/dom.js";
import { hear } from "../shared/router.js";
import { SourceView } from "../shared/source-view.js";
import { split } from "../shared/split.js";
import { undoButtons, undoByKey } from "../shared/undo.js";
import { addressBar, trailBar } from "./bars.js";
import { scriptEditor } from "./editor.js";
import { offerSteps } from "./step-menu.js";
import { trialPanel } from "./trial.js";
import {
  check,
  checking,
  doc,
  hasUnsavedWork,
  moving,
  reopen,
  replaceWalk,
  save,
  shownPage,
  stop,
  trying,
  tryOut,
  usePattern,
  walk,
  walkAgain,
} from "./walk.js";

export { doc, hasUnsavedWork };

const STEPS = [
  ["Click a link", "and say “all like this” or “next page”. Or fill in a form, and submit it."],
  ["Teach the page", "that has the data, by clicking two or three examples."],
  ["Try it", "on a few pages, save it, and run it."],
];

let sites = [];
let trialTab = "records";

const view = new SourceView({
  onPoint: (pointing) => offerSteps(view.copy, pointing),
  hasLiveControls: true,
  onShortcut: (event) => undoByKey(doc, event),
});
const editor = scriptEditor((text) => doc.change(() => (walk.script = text), "typing"));
const checkSoon = debounced(check);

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

doc.listen((why) => {
  if (why === "typing") {
    drawScript();
    checkSoon();
  } else {
    draw();
    check();
  }
});
moving.onChange = drawSource;
checking.onChange = drawScript;
trying.onChange = () => {
  drawScript();
  drawTrial();
};
hear("pattern saved", usePattern);

export async function enter(errand) {
  draw();
  check();
  if (errand?.folder) return reopen(errand.folder);
  sites = await get("runs/sites");
  drawSource();
}

function startAgain() {
  replaceWalk(null);
  return enter();
}

function draw() {
  if (element.hidden) return;
  for (const each of [drawBar, drawSource, drawScript, drawTrial]) each();
  view.show(shownPage());
}

function drawBar() {
  if (walk || !parts.bar.querySelector("form"))
    fill(parts.bar, walk ? trailBar(drawBar) : addressBar());
}

function drawSource() {
  const page = shownPage();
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
  const { error } = checking;
  const isReady = Boolean(walk) && !error;
  fill(
    parts.tools,
    h("h1", "Script", walk && h("small", walk.site, hasUnsavedWork() && " · not saved")),
    undoButtons(doc),
    button("New", startAgain, { look: "quiet", disabled: !walk }),
    button("Try", tryOut, { icon: "play", disabled: !isReady || trying.isBusy }),
    button("Save", save, { look: "primary", disabled: !isReady }),
  );
  editor.element.hidden = !walk;
  editor.show(walk?.script ?? "", error?.line);
  const step = ([what, how]) => h("li", h("strong", what), ` ${how}`);
  fill(parts.intro, !walk && h("ol.steps", STEPS.map(step)));
  fill(parts.verdict, walk && verdict());
}

function verdict() {
  const { value, error } = checking;
  if (error) return failure(error);
  if (!value) return null;
  if (!value.hasOutput)
    return h(
      "p",
      icon("point"),
      "Click a link or fill in a form. When you reach the data, teach that page.",
    );
  return (
    warnings(value.warnings) ||
    h("p", icon("check"), "The script is valid. Try it on a few pages, and save it.")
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
