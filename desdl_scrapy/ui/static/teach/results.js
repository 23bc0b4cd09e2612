// What the pattern finds: the objects of the page that is shown, and each column's rules in words.
import { capitalised, counted, h, iconButton, notice } from "../shared/dom.js";
import { nestedTable } from "../shared/nested.js";
import { COLOURS } from "../shared/page-copy.js";

const WARNINGS_SHOWN = 3;

export function warnings({ faults, advice }) {
  const lines = [...faults, ...advice].slice(0, WARNINGS_SHOWN);
  return (
    lines.length > 0 &&
    notice(
      "warn",
      lines.map((line) => h("p", capitalised(line))),
    )
  );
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
