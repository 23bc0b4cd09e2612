// Navigate: walking a site writes the script that walks it again.
import { debounced, get, post, Task } from "../shared/api.js";
import { busy, button, clipped, empty, failure, fill, h, icon, notice } from "../shared/dom.js";
import { History } from "../shared/history.js";
import { ask, checkbox, field, menu, saveOrAsk, toast } from "../shared/overlays.js";
import { argumentsOf, known, paramFields, remember, siteNameOf } from "../shared/params.js";
import { go } from "../shared/router.js";
import { SourceView } from "../shared/source-view.js";
import { split } from "../shared/split.js";
import { scriptEditor } from "./editor.js";
import { entriesFor, isSubmitter } from "./forms.js";
import { trialPanel } from "./trial.js";

// A stop of the trail is { service, pages, samples }: its first page is the one shown.
let walk = null; // { site, script, trail, current }
let savedScript = null;
let sites = [];
let trialTab = "records";

const moving = new Task(drawSource);
const checking = new Task(drawScript);
const trying = new Task(drawTrial);
const history = new History(
  () => walk,
  (earlier) => {
    walk = earlier;
    moving.reset();
    changed();
  },
);
const view = new SourceView({
  onPoint: point,
  hasLiveControls: true,
  onShortcut: (event) => history.handleKey(event),
});
const checkSoon = debounced(check);
const editor = scriptEditor((text) => {
  history.record("typing");
  walk.script = text;
  drawScript();
  checkSoon();
});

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
  { "aria-label": "Navigate", onkeydown: (event) => walk && history.handleKey(event) },
  split(
    h(".pane", parts.bar, parts.state, view.element),
    h(".pane", parts.tools, parts.intro, editor.element, parts.verdict, parts.trial),
  ),
);

export const hasUnsavedWork = () => Boolean(walk) && walk.script !== savedScript;
const stop = () => walk?.trail[walk.current];
const draft = () => ({ site: walk.site, script: walk.script });

export async function enter(errand) {
  if (errand?.folder && (await leave())) return reopen(errand.folder);
  if (walk) return;
  if (!parts.bar.firstChild) draw();
  sites = await get("runs/sites");
  drawSource();
}

async function leave() {
  const question = h("p", "The script is not saved.");
  if (hasUnsavedWork() && !(await ask("Discard this script?", question, "Discard"))) return false;
  walk = savedScript = null;
  [moving, checking, trying].forEach((task) => task.reset());
  history.clear();
  draw();
  return true;
}

async function begin(url, named, render) {
  const isOpen = await moving.run(async () => {
    const page = await post("pages", { url, render });
    const site = named || siteNameOf(page.url);
    return { site, page, ...(await post("navigate/begin", { site, page: page.id })) };
  });
  if (!isOpen) return;
  const { site, page, script, service } = moving.value;
  walk = { site, script, trail: [{ service, pages: [page], samples: [] }], current: 0 };
  changed();
}

async function reopen(site) {
  const { script, url, service, isRendered } = await get("navigate/script", { site });
  [walk, savedScript] = [{ site, script, trail: [], current: 0 }, script];
  changed();
  const opening = { url, render: isRendered || null };
  if (!url || !(await moving.run(() => post("pages", opening)))) return;
  walk.trail = [{ service, pages: [moving.value], samples: [] }];
  draw();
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
  const all = ({ path, nodes }, index) => ({
    label: index ? `Or a group of ${nodes.length}` : `All ${nodes.length} like this`,
    hint: path,
    preview: outline(nodes),
    run: () => step({ action: "all", node, path, column: column.querySelector("input").value }),
  });
  const items = [
    h("p.menu-title", clipped(label, 70)),
    ...groups.slice(0, 3).map(all),
    groups.length > 0 && column,
    groups.length > 0 && "-",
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
      run: () => step({ action: "one", node, entries }),
    },
  ];
  menu(box, items, outline([]));
}

async function step(action) {
  const here = stop();
  const request = { ...action, script: walk.script, service: here.service, page: here.pages[0].id };
  if (!(await moving.run(() => post("navigate/step", request)))) return;
  const { script, service, page, secrets, samples } = moving.value;
  history.record();
  remember(walk.site, secrets);
  walk.script = script;
  if (action.action === "next") {
    here.pages = [here.pages[0], page];
    toast("The next page opened, and the script will follow it to the last.");
  } else {
    walk.trail.splice(++walk.current, Infinity, { service, pages: [page], samples });
  }
  changed();
}

function teach() {
  const [mine, { service, pages, samples }] = [walk, stop()];
  const onSaved = async ({ pattern, key }) => {
    go("navigate");
    if (walk?.site !== mine.site) return;
    const { script } = await post("navigate/extract", {
      script: walk.script,
      service,
      pattern,
      key,
    });
    history.record();
    walk.script = script;
    changed();
  };
  go("teach", { site: walk.site, name: service.toLowerCase(), pages, samples, onSaved });
}

async function tryOut() {
  const { params } = await post("navigate/check", draft());
  let given = Object.fromEntries(
    Object.entries(known(walk.site)).filter(([name]) => params.some((each) => each.name === name)),
  );
  if (params.some(({ name, isNeeded }) => isNeeded && !(name in given))) {
    given = await ask("Try the script", paramFields(walk.site, params), "Try", (form) =>
      argumentsOf(walk.site, params, form),
    );
  }
  if (given) trying.run(() => post("navigate/try", { ...draft(), arguments: given }));
}

async function save() {
  const saving = draft();
  const result = await saveOrAsk(
    (replace) => post("navigate/save", { ...saving, replace }),
    savedScript !== null,
  );
  if (!result) return;
  savedScript = saving.script;
  drawScript();
  toast(
    "Saved ",
    h("code", result.file),
    button("Run it", () => go("runs", { folder: saving.site }), { look: "small" }),
  );
}

function check() {
  if (walk) checking.run(() => post("navigate/check", draft()));
}

function changed() {
  draw();
  check();
}

function draw() {
  fill(parts.bar, walk ? trail() : addressBar());
  [drawSource, drawScript, drawTrial].forEach((each) => each());
  view.show(stop()?.pages[0]);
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
    walk.current = index;
    moving.reset(); // a step that is under way would be added to the wrong stop
    draw();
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
  return h(
    ".bar",
    h("nav.trail", { "aria-label": "Pages so far" }, walk.trail.map(crumb)),
    h("span.location", stop()?.pages[0].url),
    button("Teach this page", teach, { icon: "table", disabled: !stop() }),
  );
}

function drawSource() {
  const page = stop()?.pages[0];
  const notes = new Set(stop()?.pages.flatMap((each) => each.notes)); // the next page's too
  view.element.hidden = !page;
  const recent = h(
    ".recent",
    h("h3", "Or go on with a site"),
    sites.map(({ name, folder }) => button(name, () => reopen(folder), { look: "small" })),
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
      ),
  );
}

function drawScript() {
  const { value: verdict, error } = checking;
  const isReady = Boolean(walk) && !error;
  fill(
    parts.tools,
    h("h1", "Script", walk && h("small", walk.site, hasUnsavedWork() && " · not saved")),
    history.buttons(),
    button("New", async () => (await leave()) && enter(), { look: "quiet", disabled: !walk }),
    button("Try", tryOut, { icon: "play", disabled: !isReady }),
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
    drawTrial();
  };
  parts.trial.hidden = !(trying.value || trying.error || trying.isBusy);
  fill(parts.trial, trialPanel(trying, trialTab, choose, close));
}
