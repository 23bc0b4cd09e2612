import { Task } from "../shared/api.js";
import { checkbox, failure, field } from "../shared/controls.js";
import { fill, h } from "../shared/dom.js";
import { ask } from "../shared/overlays.js";

const TWINS_SHOWN = 8;

// `search` finds products by words, and `join` is given an offer of each of the two.
export function askForTwin({ product: name, offers }, search, join) {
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
  const find = (words) => finding.run(() => search(words));
  find("");
  const words = field("Find the other product", { oninput: ({ target }) => find(target.value) });
  return ask(`What is the same as ${name}?`, [words, list], "Same", (form) => {
    if (!form.has("twin")) throw new Error("Choose a product.");
    return join([own, form.get("twin")]);
  });
}

export function askForOptions(options, tables, { rates = {}, currencies = [] } = {}, apply) {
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
      tables.map((name) =>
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
  const submit = (form) => {
    const given = currencies
      .map((currency) => [currency, form.get(`rate ${currency}`)])
      .filter(([, worth]) => worth);
    const columns = Object.fromEntries(
      ["name", "price", "shop"].map((name) => [name, form.get(name).trim()]),
    );
    const without = tables.filter((name) => !form.getAll("table").includes(name));
    return apply({ without, ...columns, rates: Object.fromEntries(given) });
  };
  return ask("What to compare", content, "Compare", submit);
}
