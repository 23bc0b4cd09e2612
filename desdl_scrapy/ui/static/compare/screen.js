// Compare: the same product across shops, the cheapest offer first.
import { debounced, get, post, Task } from "../shared/api.js";
import { busy, button, counted, empty, failure, fill, h, tabs } from "../shared/dom.js";
import { ask, checkbox, dismissToast, field, toast } from "../shared/overlays.js";
import { go } from "../shared/router.js";
import { price, productPage } from "./product.js";
import { decided, doubtful } from "./review.js";

let options = {};
let words = "";
let chosen = null; // the key of one of the product's offers
let tab = "products";

const listing = new Task(draw);
const opening = new Task(draw);
const searching = new Task(draw);
const history = new Task(draw);
const searchSoon = debounced(search, 200);
const box = h("input.search", {
  type: "search",
  "aria-label": "Search the products",
  placeholder: "Search the products",
  oninput: () => {
    [words, tab] = [box.value, "products"];
    searchSoon();
  },
});
const parts = { tools: h(".tools"), body: h(".body") };
const bar = h(".bar", box, parts.tools);

export const element = h("section.screen.compare", { "aria-label": "Compare" }, bar, parts.body);

export async function enter() {
  if (!(await listing.run(() => get("query/sources"))) || !listing.value.tables.length) return;
  if (await opening.run(() => post("compare/open", options))) search();
}

async function search() {
  if (await searching.run(() => get("compare/search", { words })))
    choose(product()?.offers[0]._offer);
}

function product() {
  const products = searching.value?.products ?? [];
  return (
    products.find(({ offers }) => offers.some((each) => each._offer === chosen)) ?? products[0]
  );
}

function choose(offer) {
  chosen = offer;
  history.reset();
  if (offer) history.run(() => get("compare/history", { offer }));
}

async function decide(pairs, same) {
  await post("compare/decide", { pairs, same });
  const undo = button("Undo", () => forget(pairs), { look: "small" });
  toast(same ? "They stay together from now on." : "They stay apart from now on.", undo);
  search();
}

async function forget(pairs) {
  dismissToast();
  await post("compare/decide", { pairs, same: null });
  await enter();
}

async function askForOptions() {
  const { tables = [], rates = {}, currencies = [] } = opening.value ?? {};
  const column = (label, name, placeholder) =>
    field(label, { name, placeholder, value: options[name] });
  const rate = (currency) =>
    field(currency, {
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
        checkbox(name, { name: "table", value: name, checked: tables.includes(name) }),
      ),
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
    const wanted = { tables: form.getAll("table"), ...columns, rates: Object.fromEntries(given) };
    const setup = await post("compare/open", wanted);
    options = wanted;
    return setup;
  };
  const setup = await ask("What to compare", content, "Compare", apply);
  if (setup && (await opening.run(async () => setup))) search();
}

function draw() {
  const { value: setup, error } = opening;
  const found = searching.value;
  bar.hidden = Boolean(listing.error ?? error) || !setup || !found;
  if (listing.error) return fill(parts.body, h(".padded", failure(listing.error)));
  if (error ?? searching.error) {
    const action = button("Choose tables and columns…", askForOptions, { look: "primary" });
    return fill(
      parts.body,
      empty(
        "chart",
        "These offers cannot be compared",
        "A comparison needs stored tables that have names and prices.",
        failure(error ?? searching.error),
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
    tab = id;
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
    h("span.hint", counted(setup.shops.length, "shop")),
    button("Options…", askForOptions),
  );
  if (tab === "products") return fill(parts.body, products(found, setup));
  const cards = tab === "doubts" ? doubtful(found, setup, decide) : decided(found, setup, forget);
  fill(parts.body, h(".detail.review", { key: tab }, cards));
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
    h(".detail", productPage(shown, setup, history, { decide, setRates: askForOptions })),
  ];
}
