// Start: asks for an address, and has the site explored. Teach then shows the suggested table.
import { get, post, Task } from "../shared/api.js";
import { busy, button, empty, failure } from "../shared/controls.js";
import { ScreenDocument } from "../shared/document.js";
import { fill, h } from "../shared/dom.js";
import { go } from "../shared/router.js";
import { routeCard } from "../shared/suggestion.js";
import { choiceOf, jsonColumns, sampleTable } from "./json-columns.js";

const POLL_MILLISECONDS = 300;
const LINES_SHOWN = 5;

export const doc = new ScreenDocument("start", {
  url: "",
  name: "",
  id: null, // of the exploration that is followed
  columns: {}, // of a site that is read from JSON: { name, isOff, isKey }, by the suggested name
});
const exploring = new Task(draw);
const taking = new Task(draw);
let progress = [];

const input = (selector, name, attributes) =>
  h(selector, {
    name,
    value: doc.state[name],
    spellcheck: "false",
    oninput: ({ target }) => doc.adjust((state) => (state[name] = target.value)),
    ...attributes,
  });
const submit = h("button.button.primary", "Suggest a table");
const form = h(
  "form.bar",
  { onsubmit: begin },
  input("input.address", "url", {
    required: true,
    autofocus: true,
    "aria-label": "Address of the site",
    placeholder: "https://shop.example/",
  }),
  input("input.site-name", "name", { "aria-label": "Name for it", placeholder: "Name (optional)" }),
  submit,
);
const outcome = h(".outcome");

export const element = h(
  "section.screen.start",
  { "aria-label": "Start" },
  h(
    ".detail",
    empty(
      "search",
      "Which site do you want to harvest?",
      "Give its home page, a category or one product. A few dozen of its pages are read, and you get a table to check.",
    ),
    form,
    outcome,
  ),
);

doc.listen((why) => {
  if (why === "adjust") return;
  for (const each of form.querySelectorAll("input")) each.value = doc.state[each.name];
  setTimeout(draw); // a field reports its change before the focus has moved on
});

export function enter() {
  if (doc.state.id && !exploring.isBusy && !exploring.value) follow(async () => doc.state);
  else draw();
}

function begin(event) {
  event.preventDefault();
  const { url, name } = doc.state;
  if (!exploring.isBusy) follow(() => post("suggestions", { url, name }));
}

async function follow(started) {
  progress = [];
  exploring.reset();
  taking.reset();
  await exploring.run(async () => {
    const { id } = await started();
    if (id !== doc.state.id) doc.adjust((state) => Object.assign(state, { id, columns: {} }));
    for (;;) {
      const answer = await get(`suggestions/${id}`);
      if (answer.site) return { id, ...answer.site };
      ({ progress } = answer);
      draw();
      await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
    }
  });
  const site = exploring.value;
  if (!site) doc.adjust((state) => (state.id = null));
  else if (site.lesson && !element.hidden) handOver(site);
}

// Only a site with a pattern goes on to Teach. One that is read from JSON is shown here.
function handOver(site) {
  forget();
  go("teach", { suggestion: site });
}

function forget() {
  exploring.reset();
  doc.adjust((state) => (state.id = null));
}

async function run(site) {
  const { id, name } = site;
  const choice = choiceOf(site, doc.state.columns);
  if (!(await taking.run(() => post(`suggestions/${id}/take`, choice)))) return;
  forget();
  go("runs", { folder: name, isToRun: true });
}

function draw() {
  const { value: site, error, isBusy } = exploring;
  submit.disabled = isBusy;
  const stop = () => post(`suggestions/${doc.state.id}/stop`);
  fill(
    outcome,
    isBusy && [
      h(".bar", busy("Exploring the site…"), doc.state.id && button("Stop", stop)),
      h("pre.log.hint", progress.slice(-LINES_SHOWN).join("\n")),
    ],
    error && failure(error),
    taking.error && failure(taking.error),
    site?.lesson && button(`Show the table for ${site.name}`, () => handOver(site)),
    site && !site.lesson && fromJson(site),
    !isBusy &&
      h(
        "p.hint",
        "Behind a login or a search form? Walk through the site in ",
        h("a", { href: "#navigate" }, "Navigate"),
        ". For a saved page, or a table of your own, use ",
        h("a", { href: "#teach" }, "Teach"),
        ".",
      ),
  );
}

const fromJson = (site) =>
  h(
    ".card",
    h(
      ".bar",
      h("h2", site.name),
      button("Run", () => run(site), { look: "primary", icon: "play", disabled: taking.isBusy }),
    ),
    h(".padded", jsonColumns(site, doc), routeCard(site)),
    h(".scroll", sampleTable(site, doc.state.columns)),
  );
