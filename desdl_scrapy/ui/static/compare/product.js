// One product's offers and their history.
import { colourAt } from "../shared/colours.js";
import { busy, button, externalLink, failure, grid, hint, notice } from "../shared/controls.js";
import { h } from "../shared/dom.js";
import { cellOf, money } from "../shared/nested.js";
import { ask } from "../shared/overlays.js";
import { capitalised } from "../shared/words.js";
import { priceChart } from "./chart.js";

export const price = ({ amount, currency }) =>
  amount === null ? h("span.hint", "No price") : money(amount, currency);
const colourOf = (shop, { shops }) => colourAt(shops.indexOf(shop));
export const shopOf = ({ shop }, setup) => [
  h("span.swatch", { style: { "--colour": colourOf(shop, setup) } }),
  shop,
];
const unitOf = ({ rates }) => Object.keys(rates).find((currency) => rates[currency] === 1) ?? "";
export const evidence = ({ score, reason }) => `${capitalised(reason)} · score ${score.toFixed(2)}`;

export function productPage(product, setup, history, { decide, setRates, join, isBusy }) {
  const { offers } = product;
  const currencies = new Set(
    offers.filter(({ amount }) => amount !== null).map(({ currency }) => currency ?? ""),
  );
  const isApart =
    currencies.size > 1 && [...currencies].some((each) => !Object.hasOwn(setup.rates, each));
  const unit = unitOf(setup);
  const part = (offer) => {
    const pairs = offers
      .filter((each) => each._offer !== offer._offer)
      .map((each) => [offer._offer, each._offer]);
    const question = h(
      "p",
      h("strong", offer.name),
      " will be kept apart from these offers, in later runs too.",
    );
    return ask("Is this another product?", question, "Keep apart", () => decide(pairs, false));
  };
  const line = (offer) =>
    h(
      offer.cheapest ? "tr.cheapest" : "tr",
      h("td.nowrap", shopOf(offer, setup)),
      h("td", externalLink(offer.link, offer.name)),
      h(
        "td.aside",
        offer.cheapest &&
          h(
            "span.badge.good",
            isApart
              ? `Cheapest ${offer.currency ? `in ${offer.currency}` : "with no stated currency"}`
              : "Cheapest",
          ),
      ),
      h(
        "td.number",
        h("strong", price(offer)),
        offer.worth &&
          offer.currency !== unit &&
          h("p.hint", "≈ ", money(Number(offer.worth.toFixed(2)), unit)),
      ),
      h(
        "td.aside",
        offers.some((each) => each._offer !== offer._offer) &&
          button("Not this product", () => part(offer), {
            look: "quiet.small",
            disabled: isBusy,
            key: `part ${offer._offer}`,
          }),
      ),
    );
  const headings = ["Shop", "Offer", "", h("th.number", "Price"), ""];
  return [
    h(
      "div",
      h("header.title", h("h1", product.product), button("Same as…", join, { disabled: isBusy })),
      h("p.hint", offers.length > 1 ? evidence(product) : "No other shop has this product."),
    ),
    isApart &&
      notice(
        "warn",
        h("p", "Prices in different currencies are ranked apart until each has a rate."),
        button("Set rates…", setRates, { look: "small" }),
      ),
    h(".card.scroll", grid(headings, offers.map(line), "offers")),
    h(
      ".card",
      h(".bar", h("h2", "Price history")),
      history.error
        ? h(".padded", failure(history.error))
        : history.value
          ? charts(offers, history.value, setup)
          : busy("Reading the history…"),
    ),
  ];
}

// Prices share a chart only where they can be compared.
function charts(offers, history, setup) {
  const byUnit = new Map();
  for (const offer of offers) {
    for (const { amount, currency, since, until } of history[offer._offer] ?? []) {
      if (amount === null) continue;
      const rate = cellOf(setup.rates, currency ?? "");
      const unit = rate
        ? `In ${unitOf(setup) || "the unit of the rates"}`
        : `In ${currency ?? "no stated currency"}`;
      if (!byUnit.has(unit)) byUnit.set(unit, new Map());
      const series = byUnit.get(unit);
      if (!series.has(offer))
        series.set(offer, { label: offer.shop, colour: colourOf(offer.shop, setup), points: [] });
      series.get(offer).points.push({
        value: amount * (rate ?? 1),
        text: `${amount} ${currency ?? ""}`.trim(),
        since,
        until,
      });
    }
  }
  if (!byUnit.size)
    return hint("There is no history. It is kept for a table whose script gives it a KEY.");
  return [...byUnit].map(([unit, series]) => priceChart([...series.values()], unit));
}
