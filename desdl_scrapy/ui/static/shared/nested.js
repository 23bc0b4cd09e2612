// Draws objects as a nested table. Rows of different variants stand under their own headings.
import { externalLink } from "./controls.js";
import { h } from "./dom.js";

const isBlank = (cell) => cell === null || cell === undefined || cell.length === 0;
export const cellOf = (object, name) => (Object.hasOwn(object, name) ? object[name] : undefined);

// The variant that has most of these names and, of several such, the fewest columns.
export function fittest(variants, names, columnsOf = (variant) => variant) {
  const fit = (variant) => {
    const columns = columnsOf(variant);
    return 1000 * columns.filter(({ name }) => names.includes(name)).length - columns.length;
  };
  return variants.reduce(
    (best, variant) => (fit(variant) > fit(best) ? variant : best),
    variants[0],
  );
}

// `before` and `after` are further columns: { name, draw(object, index) }.
export function nestedTable(scheme, objects, { before = [], after = [] } = {}) {
  const runs = [];
  objects.forEach((object, index) => {
    const names = Object.keys(object).filter((name) => !isBlank(object[name]));
    const variant = fittest(scheme.variants, names) ?? [];
    if (runs.at(-1)?.variant !== variant) runs.push({ variant, rows: [] });
    runs.at(-1).rows.push([object, index]);
  });
  const tables = runs.map(({ variant, rows }) => {
    const names = [...new Set(variant.map((column) => column.name))];
    const isNumeric = (name) => rows.some(([object]) => typeof object[name] === "number");
    const numeric = new Set(names.filter(isNumeric));
    const heading = (name) => h(numeric.has(name) ? "th.number" : "th", { scope: "col" }, name);
    const extra = (columns, row) => columns.map((column) => h("td.aside", column.draw(...row)));
    const line = (row) =>
      h(
        "tr",
        extra(before, row),
        names.map((name) => cell(variant, row[0], name)),
        extra(after, row),
      );
    const headings = [
      ...before.map(({ name }) => name),
      ...names,
      ...after.map(({ name }) => name),
    ];
    return h("table.grid", h("thead", h("tr", headings.map(heading))), h("tbody", rows.map(line)));
  });
  return h(".nested", tables);
}

export const pageColumn = {
  name: "Page",
  draw: ({ _page: url }) =>
    typeof url === "string" && externalLink(url, URL.parse(url)?.pathname ?? url),
};

export const siteColumn = { name: "_site", draw: ({ _site: site }) => site };

function cell(variant, object, name) {
  const value = cellOf(object, name);
  const inner = variant.find((column) => column.name === name && column.kind === "table");
  const hasChanged = Object.hasOwn(object._old ?? {}, name);
  if (inner && value?.[0]?.constructor === Object) {
    return h(hasChanged ? "td.inner.changed" : "td.inner", nestedTable(inner, value));
  }
  const currency = cellOf(object._currency ?? {}, name);
  const unconverted = cellOf(object._unconverted ?? {}, name);
  return h(
    typeof value === "number" ? "td.number" : "td",
    hasChanged && h("del", atoms(object._old[name], currency)),
    atoms(value, currency),
    unconverted &&
      h(
        "span.unconverted",
        { title: "This text does not convert to the type" },
        String(unconverted),
      ),
  );
}

function atoms(value, currency) {
  if (isBlank(value)) return h("span.blank", { "aria-hidden": true }, "–");
  if (Array.isArray(value))
    return h(
      "ul.atoms",
      value.map((each) => h("li", atoms(each, currency))),
    );
  if (typeof value === "number" && typeof currency === "string") return money(value, currency);
  const text = typeof value === "object" ? JSON.stringify(value) : String(value);
  const look = /^\S{32}/.test(text) ? ".unbroken" : text.length > 24 ? ".long" : ".short";
  // Addresses differ at their ends, so it is the start that is cut.
  if (look === ".unbroken" && /^https?:/.test(text))
    return h("span.atom.unbroken.address-end", { title: text }, h("bdi", text));
  return h(`span.atom${look}`, { dir: "auto", title: text.length > 32 && text }, text);
}

export function money(amount, currency) {
  const digits = {
    minimumFractionDigits: Number.isInteger(amount) ? 0 : 2,
    maximumFractionDigits: 6,
  };
  return h(
    "span.money",
    amount.toLocaleString("en", digits),
    currency && h("small", ` ${currency}`),
  );
}
