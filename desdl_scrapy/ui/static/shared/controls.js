// Icons, buttons, fields, tabs and notices.
import { h } from "./dom.js";
import { capitalised } from "./words.js";

const ICONS = {
  add: "M8 3v10M3 8h10",
  again: "M3 2.5v3h3M3.4 5.5A5.2 5.2 0 1 1 2.8 8.5",
  back: "M10 3.5 5.5 8l4.5 4.5",
  chart: "M2.5 2.5v11h11M5 10l2.5-3 2 2 3.5-4.5",
  check: "m3 8.5 3.2 3.2L13 4.8",
  close: "m4 4 8 8M12 4l-8 8",
  copy: "M5.5 5.5h8v8h-8zM10.5 3.5v-1h-8v8h1",
  down: "m4.5 6.5 3.5 3.5 3.5-3.5",
  download: "M8 2.5v8M4.5 7.5 8 11l3.5-3.5M3 13.5h10",
  forward: "M6 3.5 10.5 8 6 12.5",
  more: "M8 3.5v.01M8 8v.01M8 12.5v.01",
  play: "M5 3.2v9.6L12.5 8z",
  point: "m3.5 2.5 9.5 5-4.2 1.3L7 13z",
  redo: "M10.5 3.5 13.5 6.5l-3 3M13 6.5H6a3.2 3.2 0 0 0 0 6.4h2",
  route: "M3.5 2.5v5a2 2 0 0 0 2 2h7M10 6.5l3 3-3 3",
  search: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM10.5 10.5l3 3",
  stop: "M4 4h8v8H4z",
  table: "M2.5 3h11v10h-11zM2.5 6.5h11M6.5 3v10",
  undo: "M5.5 3.5 2.5 6.5l3 3M3 6.5h7a3.2 3.2 0 0 1 0 6.4H8",
  warning: "M8 2.5 14 13H2zM8 6.8v2.7M8 11.3v.01",
};

export const icon = (name) =>
  h(
    `svg:svg.icon.icon-${name}`,
    { viewBox: "0 0 16 16", "aria-hidden": true },
    h("svg:path", { d: ICONS[name] }),
  );

// `look` is "primary", "quiet" or "small", or several joined by dots.
export function button(label, onclick, { look = "plain", icon: name, ...attributes } = {}) {
  const all = { type: "button", key: label, onclick, ...attributes };
  return h(`button.button.${look}`, all, name && icon(name), label);
}

export function iconButton(name, label, onclick, attributes) {
  const all = { type: "button", key: label, title: label, "aria-label": label, onclick };
  return h("button.icon-button", { ...all, ...attributes }, icon(name));
}

export const busy = (text) => h(".busy", { role: "status" }, h("span.spinner"), text);

export function empty(name, title, advice, ...more) {
  return h(".empty", h(".empty-icon", icon(name)), h("h2", title), h("p", advice), more);
}

// `tone` is "bad", "warn" or "good".
export function notice(tone, ...content) {
  const role = tone === "bad" ? "alert" : null;
  return h(
    `.notice.${tone}`,
    { role },
    icon(tone === "good" ? "check" : "warning"),
    h("div", content),
  );
}

export const warnings = (lines) =>
  lines.length > 0 &&
  notice(
    "warn",
    lines.map((line) => h("p", line)),
  );

export function failure(error) {
  const message = error.message === error.cause ? capitalised(error.message) : error.message;
  return notice("bad", h("strong", message), error.cure && h("p", capitalised(error.cure)));
}

export function tabs(label, choices, chosen, choose) {
  const tab = ([id, text]) =>
    h(
      "button.tab",
      { key: `${label} ${id}`, "aria-pressed": id === chosen, onclick: () => choose(id) },
      text,
    );
  return h(".tabs", { role: "group", "aria-label": label }, choices.map(tab));
}

export function externalLink(url, text = url) {
  if (!/^https?:\/\//i.test(url ?? "")) return h("span", text);
  return h("a", { href: url, target: "_blank", rel: "noreferrer noopener", title: url }, text);
}

export const field = (label, attributes, hint) =>
  h(
    "label.field",
    h("span", label),
    h("input", { autocomplete: "off", ...attributes }),
    hint && h("small", hint),
  );

export const checkbox = (label, attributes) =>
  h("label.check", h("input", { type: "checkbox", ...attributes }), label);

export const hint = (text) => h("p.hint.padded", text);

// A heading is a text or a `th`, and a row is a `tr`.
export function grid(headings, rows, look = "") {
  const cells = headings.map((each) => (each instanceof Node ? each : h("th", each)));
  return h(`table.grid${look && `.${look}`}`, h("thead", h("tr", cells)), h("tbody", rows));
}
