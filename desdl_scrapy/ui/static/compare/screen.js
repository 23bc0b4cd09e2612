// Compare: the same product across shops, the cheapest offer first.
import { debounced, get, post, Task } from "../shared/api.js";
import { busy, button, empty, failure, hint, tabs } from "../shared/controls.js";
import { ScreenDocument } from "../shared/document.js";
import { fill, h } from "../shared/dom.js";
import { dismissToast, showFailure, toast } from "../shared/overlays.js";
import { go } from "../shared/router.js";
import { counted, numeral } from "../shared/words.js";
import { askForOptions, askForTwin } from "./dialogs.js";
import { price, productPage } from "./product.js";
import { decided, doubtful } from "./review.js";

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
const find = (words) => get("compare/search", { ...setupOf(), words });

doc.listen((why) => {
  if (why === "adjust") return;
  box.value = doc.state.words;
  enter();
});

const parts = { tools: h(".tools"), body: h(".body") };
const bar = h(".bar", box, parts.tools);

export const element = h("section.screen.compare", { "aria-label": "Compare" }, bar, parts.body);

const fitCharts = debounced(() => element.hidden || draw());
addEventListener("resize", fitCharts);

export async function enter() {
  reviewed = null;
  if ((await listing.run(() => get("query/sources"))) && listing.value.tables.length)
    await search();
}

async function search() {
  if (await searching.run(() => find(doc.state.words))) choose(product()?.offers[0]._offer);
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

function joinTwin() {
  return askForTwin(product(), find, (pair) => decide([pair], true));
}

function changeOptions() {
  const { options } = doc.state;
  return askForOptions(options, listing.value.tables, searching.value?.setup, async (wanted) => {
    await get("compare/search", setupOf(wanted)); // a refusal keeps the dialog open
    doc.change((state) => (state.options = wanted));
  });
}

function draw() {
  const { value: found, error } = searching;
  const setup = found?.setup;
  const { tab } = doc.state;
  bar.hidden = Boolean(listing.error ?? error) || !found;
  if (listing.error) return fill(parts.body, h(".padded", failure(listing.error)));
  if (error) {
    const action = button("Choose tables and columns…", changeOptions, { look: "primary" });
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
    ["products", ["Products", h("span.badge", numeral(found.count))]],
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
    button("Options…", changeOptions),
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
      unshown > 0 && hint(`Search to see ${counted(unshown, "more product")}.`),
    ),
    h(
      ".detail",
      productPage(shown, setup, history, {
        decide,
        setRates: changeOptions,
        join: joinTwin,
        isBusy: deciding.isBusy,
      }),
    ),
  ];
}
