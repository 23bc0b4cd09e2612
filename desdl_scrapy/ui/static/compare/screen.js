// Compare: the same product across shops, the cheapest offer first.
import { debounced, get, post, Task } from "../shared/api.js";
import { ScreenDocument } from "../shared/document.js";
import { busy, button, counted, empty, failure, fill, h, tabs } from "../shared/dom.js";
import { ask, checkbox, dismissToast, field, showFailure, toast } from "../shared/overlays.js";
import { go } from "../shared/router.js";
import { price, productPage } from "./product.js";
import { decided, doubtful } from "./review.js";

const TWINS_SHOWN = 8;

export const doc = new ScreenDocument("compare", {
  options: {}, // { without, name, price, shop, rates }
  words: "",
  chosen: null, // the key of one of the product's offers
  tab: "products",
});
let reviewed = null; // the doubts as they were when their tab was opened

const listing = new Task(draw);
const searching = new Task(draw);
const deciding = new Task(draw);
const history = new Task(draw);
const searchSoon = debounced(search, 200);
const box = h("input.search", {
  type: "search",
  value: doc.state.words,
  "aria-label": "Search the products",
  placeholder: "Search the products",
  oninput: () => {
    doc.adjust((state) => Object.assign(state, { words: box.value, tab: "products" }));
    searchSoon();
  },
});
const setupOf = (options = doc.state.options) => ({ setup: JSON.stringify(options) });

doc.listen((why) => {
  if (why === "adjust") return;
  box.value = doc.state.words;
  enter();
});

const parts = { tools: h(".tools"), body: h(".body") };
const bar = h(".bar", box, parts.tools);

export const element = h("section.screen.compare", { "aria-label": "Compare" }, bar, parts.body);

addEventListener(
  "resize",
  debounced(() => element.hidden || draw()),
); // for the charts

export async function enter() {
  reviewed = null;
  if ((await listing.run(() => get("query/sources"))) && listing.value.tables.length)
    await search();
}

async function search() {
  if (await searching.run(() => get("compare/search", { ...setupOf(), words: doc.state.words })))
    choose(product()?.offers[0]._offer);
}

function product() {
  const products = searching.value?.products ?? [];
  const isChosen = ({ offers }) => offers.some((each) => each._offer === doc.state.chosen);
  return products.find(isChosen) ?? products[0];
}

function choose(offer) {
  doc.adjust((state) => (state.chosen = offer));
  history.reset();
  if (offer) history.run(() => get("compare/history", { ...setupOf(), offer }));
}

// Gives what was said of each pair before, or nothing if this was not recorded.
async function record(answers) {
  if (deciding.isBusy) return null;
  dismissToast();
  const isDone = await deciding.run(async () => {
    const former = [];
    for (const [pair, same] of answers) {
      const [said] = await post("compare/decide", { pairs: [pair], same }, setupOf());
      former.push([pair, said]);
    }
    await search();
    return former;
  });
  if (!isDone) showFailure(deciding.error);
  return isDone ? deciding.value : null;
}

async function decide(pairs, same) {
  const former = await record(pairs.map((pair) => [pair, same]));
  if (!former || same === null) return;
  const undo = button("Undo", () => record(former), { look: "small" });
  toast(same ? "They stay together from now on." : "They stay apart from now on.", undo);
}

function askForTwin() {
  const { product: name, offers } = product();
  const own = offers[0]._offer;
  const list = h(".twins");
  const option = (each) =>
    h(
      "label.check",
      h("input", { type: "radio", name: "twin", value: each.offers[0]._offer, required: true }),
      each.product,
      h("span.hint", each.offers.map(({ shop }) => shop).join(", ")),
    );
  const finding = new Task(() => {
    const others = finding.value?.products.filter((each) =>
      each.offers.every(({ _offer }) => _offer !== own),
    );
    if (!finding.isBusy)
      fill(list, finding.error ? failure(finding.error) : others.slice(0, TWINS_SHOWN).map(option));
  });
  const find = (words) => finding.run(() => get("compare/search", { ...setupOf(), words }));
  find("");
  const words = field("Find the other product", { oninput: ({ target }) => find(target.value) });
  return ask(`What is the same as ${name}?`, [words, list], "Same", (form) => {
    if (!form.has("twin")) throw new Error("Choose a product.");
    return decide([[own, form.get("twin")]], true);
  });
}

async function askForOptions() {
  const { rates = {}, currencies = [] } = searching.value?.setup ?? {};
  const { options } = doc.state;
  const column = (label, name, placeholder) =>
    field(label, { name, placeholder, value: options[name] });
  const rate = (currency) =>
    field(currency || "No stated currency", {
      name: `rate ${currency}`,
      type: "number",
      step: "any",
      min: 0,
      value: rates[currency],
    });
  const content = [
    h(
      "fieldset",
      h("legend", "Tables"),
      listing.value.tables.map((name) =>
        checkbox(name, { name: "table", value: name, checked: !options.without?.includes(name) }),
      ),
      h("small", "A table that has no names and prices is passed over."),
    ),
    h(
      ".fields",
      column("Name column", "name", "name, title"),
      column("Price column", "price", "amount, price"),
      column("Shop column", "shop", "shop"),
    ),
    currencies.length > 1 &&
      h(
        "fieldset",
        h("legend", "What one unit is worth"),
        h(".fields", currencies.map(rate)),
        h(
          "small",
          "Such as USD 1 and TWD 0.031. To keep them, set DESDL_RATES in the project’s settings.",
        ),
      ),
  ];
  const apply = async (form) => {
    const given = currencies
      .map((currency) => [currency, form.get(`rate ${currency}`)])
      .filter(([, worth]) => worth);
    const columns = Object.fromEntries(
      ["name", "price", "shop"].map((name) => [name, form.get(name).trim()]),
    );
    const without = listing.value.tables.filter((name) => !form.getAll("table").includes(name));
    const wanted = { without, ...columns, rates: Object.fromEntries(given) };
    await get("compare/search", setupOf(wanted));
    doc.change((state) => (state.options = wanted));
  };
  await ask("What to compare", content, "Compare", apply);
}

function draw() {
  const { value: found, error } = searching;
  const setup = found?.setup;
  const { tab } = doc.state;
  bar.hidden = Boolean(listing.error ?? error) || !found;
  if (listing.error) return fill(parts.body, h(".padded", failure(listing.error)));
  if (error) {
    const action = button("Choose tables and columns…", askForOptions, { look: "primary" });
    return fill(
      parts.body,
      empty(
        "chart",
        "These offers cannot be compared",
        "A comparison needs stored tables that have names and prices.",
        failure(error),
        action,
      ),
    );
  }
  if (listing.value?.tables.length === 0) {
    const advice =
      "Run two or more shops that have names and prices. The same product is then found in each.";
    return fill(
      parts.body,
      empty(
        "chart",
        "There are no offers to compare yet",
        advice,
        button("Go to Runs", () => go("runs"), { look: "primary" }),
      ),
    );
  }
  if (bar.hidden) return fill(parts.body, busy("Matching the offers…"));
  const chooseTab = (id) => {
    doc.adjust((state) => (state.tab = id));
    reviewed = null;
    draw();
  };
  const choices = [
    ["products", ["Products", h("span.badge", found.count.toLocaleString("en"))]],
    [
      "doubts",
      [
        "Doubtful matches",
        h(found.doubtCount ? "span.badge.warn" : "span.badge", found.doubtCount),
      ],
    ],
    ["decisions", "Your decisions"],
  ];
  fill(
    parts.tools,
    tabs("View", choices, tab, chooseTab),
    deciding.isBusy && busy("Regrouping…"),
    h("span.hint", counted(setup.shops.length, "shop")),
    button("Options…", askForOptions),
  );
  if (tab === "products") return fill(parts.body, products(found, setup));
  reviewed ??= found;
  const cards =
    tab === "doubts"
      ? doubtful(reviewed, found.decisions, setup, decide)
      : decided(found, setup, (pairs) => decide(pairs, null));
  fill(parts.body, h(".detail.review", { key: tab, "aria-busy": deciding.isBusy }, cards));
}

function products(found, setup) {
  const shown = product();
  if (!shown)
    return empty("search", "No product has these words", "Try fewer words, or a model number.");
  const entry = (each) =>
    h(
      "button.entry",
      {
        key: each.offers[0]._offer,
        title: each.product,
        "aria-current": each === shown,
        onclick: () => choose(each.offers[0]._offer),
      },
      h("strong", each.product),
      each.isDoubtful && h("span.badge.warn", "Doubtful"),
      h(
        "small",
        counted(each.offers.length, "offer"),
        each.offers.length > 1 ? " · from " : " · ",
        price(each.offers[0]),
      ),
    );
  const unshown = found.count - found.products.length;
  return [
    h(
      "nav.sidebar",
      { key: "products", "aria-label": "Products" },
      found.products.map(entry),
      unshown > 0 && h("p.hint.padded", `Search to see ${counted(unshown, "more product")}.`),
    ),
    h(
      ".detail",
      productPage(shown, setup, history, {
        decide,
        setRates: askForOptions,
        join: askForTwin,
        isBusy: deciding.isBusy,
      }),
    ),
  ];
}
