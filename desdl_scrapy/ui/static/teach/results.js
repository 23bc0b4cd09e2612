// What the pattern finds: the objects of the page that is shown, and each column's rules in words.
import { button, capitalised, clipped, counted, h, iconButton, notice } from "../shared/dom.js";
import { nestedTable } from "../shared/nested.js";
import { COLOURS } from "../shared/page-copy.js";

const FAULTS_SHOWN = 3;

const quoted = (value) => (value === null ? "nothing" : h("q", clipped(value, 60)));
const REASONS = {
  witnesses: ({ other }) => ["but elsewhere the page says ", quoted(other)],
  rivals: ({ other }) => ["but another rule fits your examples too, and gives ", quoted(other)],
  shape: () => "which is unlike your examples",
  stand_in: () => "which was found in another place than in your examples",
};

export function warnings({ faults, hints }) {
  const lines = [...faults.slice(0, FAULTS_SHOWN), ...hints];
  return (
    lines.length > 0 &&
    notice(
      "warn",
      lines.map((text) => h("p", capitalised(text))),
    )
  );
}

// The gravest of the learner's doubts. Once its record is in sight, the user can vouch for it.
export function nextDoubt({ doubts: [doubt, ...later] }, { isShown, look, confirm }) {
  if (!doubt) return null;
  const reason = REASONS[doubt.cause]?.(doubt) ?? "which is doubtful";
  const action = { look: "small", key: "doubt" };
  return notice(
    "warn",
    h(
      "p",
      h("strong", `Check ${doubt.column} next. `),
      "One object has ",
      quoted(doubt.value),
      ", ",
      reason,
      ".",
    ),
    h(
      "p.doubt",
      isShown(doubt)
        ? [
            button("The outlined object is right", () => confirm(doubt), action),
            "If not, click the right value on the page.",
          ]
        : button("Look at it", () => look(doubt), action),
      later.length > 0 && h("span.hint", `${counted(later.length, "more doubt")} after this`),
    ),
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
