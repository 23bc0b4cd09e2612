// What the pattern finds: the objects of the page that is shown, and each column's rules in words.
import { button, capitalised, counted, h, iconButton, notice } from "../shared/dom.js";
import { nestedTable } from "../shared/nested.js";
import { COLOURS } from "../shared/page-copy.js";

const WARNINGS_SHOWN = 3;

// The learner's doubts, the gravest first. `look` shows the record that one is about.
export function warnings({ faults, doubts }, look) {
  const lines = [...faults.map((text) => ({ text })), ...doubts].slice(0, WARNINGS_SHOWN);
  const line = (doubt, index) =>
    h(
      "p",
      capitalised(doubt.text),
      " ",
      doubt.page &&
        button("Look at it", () => look(doubt), { look: "link", key: `doubt ${index}` }),
    );
  return lines.length > 0 && notice("warn", lines.map(line));
}

export function objectsTable(learned, found, onAdopt) {
  if (!found?.count) {
    return h(
      "p.hint.padded",
      "Nothing is found on this page. If it has objects, add one as an example.",
    );
  }
  const adoption = {
    name: "",
    draw: (_, index) =>
      iconButton("add", "Use as an example", () => onAdopt(found.rows[index]), {
        key: `adopt ${index}`,
      }),
  };
  const unshown = found.count - found.objects.length;
  return [
    nestedTable(learned.scheme, found.objects, { after: [adoption] }),
    unshown > 0 && h("p.hint.padded", `And ${counted(unshown, "more object")}.`),
  ];
}

// A suggested table is shown for all its pages at once, as a run would store it.
export const wholeTable = ({ scheme, pages }) =>
  nestedTable(
    scheme,
    Object.values(pages).flatMap(({ objects }) => objects),
  );

const withCode = (text) =>
  text.split("`").map((part, index) => (index % 2 ? h("code", part) : part));

export function rulesTable(learned, colours) {
  const line = ({ column, rules, found, is_table: isTable }) => {
    const colour = COLOURS[colours.get(column) % COLOURS.length];
    return h(
      "tr",
      h(
        "td.nowrap",
        colour && h("span.swatch", { style: { "--colour": colour } }),
        column || "Objects",
      ),
      h(
        "td",
        rules.map((rule) => h("p", withCode(capitalised(rule)))),
      ),
      h("td.number", counted(found, isTable ? "row" : "value")),
    );
  };
  const headings = h("tr", h("th", "Column"), h("th", "Rule"), h("th.number", "On all pages"));
  return h("table.grid", h("thead", headings), h("tbody", learned.columns.map(line)));
}
