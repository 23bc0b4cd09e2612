// The skeleton: a scheme as an empty table, with marks on its headings and conditions under them.
import { h } from "../shared/dom.js";

const MARKS = [
  ["project", "p", "Project"],
  ["nest", "n", "Nest"],
  ["unnest", "u", "Unnest"],
];

// `form` is { marks, error, onMark, onType }. An error at a column is shown under its field.
// Columns of one path in different variants are one column to a query, so they are marked together.
export function skeleton(table, form, above = [], place = "") {
  const { marks, error, onMark, onType } = form;
  const variant = (columns, number) =>
    h(
      ".variant",
      table.variants.length > 1 &&
        h("span.variant-number", { title: `Variant ${number + 1}` }, number + 1),
      columns.map((column, index) => drawColumn(column, `${place}${number}.${index} `)),
    );

  function drawColumn(column, key) {
    const names = [...above, column.name];
    const [path, title] = [JSON.stringify(names), names.join(".")];
    const mark = ([operator, letter, label]) =>
      h(
        "button.mark",
        {
          key: key + operator,
          title: label,
          "aria-label": `${label} ${title}`,
          "aria-pressed": marks[operator].includes(path),
          onclick: () => onMark(operator, path),
        },
        letter,
      );
    const heading = h(
      ".column-head",
      h("span.column-name", column.name, column.kind === "list" && h("span.kind", "list")),
      MARKS.filter(([operator]) => operator !== "unnest" || column.kind !== "atom").map(mark),
    );
    if (column.kind === "table")
      return h(".column.table", heading, skeleton(column, form, names, key));
    const condition = h("input.condition", {
      key,
      value: marks.conditions[path] ?? "",
      placeholder: "any",
      "aria-label": `Condition on ${title}`,
      "aria-invalid": error?.at === title,
      spellcheck: "false",
      oninput: ({ target, isComposing }) => isComposing || onType(path, target.value),
      oncompositionend: ({ target }) => onType(path, target.value),
    });
    const refusal = error?.at === title && h("p.refusal", `${error.cause}; ${error.cure}`);
    return h(".column", heading, condition, refusal);
  }

  return h(".skeleton", table.variants.map(variant));
}

export function legend(marks, onJoin) {
  const onchange = ({ target }) => onJoin(target.value);
  const options = [
    h("option", { value: "and" }, "All conditions"),
    h("option", { value: "or" }, "Any condition"),
  ];
  const examples = ["Books", "~ grisham", "> 50 and < 1,000", "exists"].map((each) =>
    h("code", each),
  );
  return h(
    "p.legend",
    Object.keys(marks.conditions).length > 1 &&
      h(
        "select",
        { key: "joiner", "aria-label": "Conditions to meet", value: marks.joiner, onchange },
        options,
      ),
    h("span", "Type under a column:", examples),
    h("span", h("kbd", "p"), "keep only these"),
    h("span", h("kbd", "n"), "nest: gather rows"),
    h("span", h("kbd", "u"), "unnest: spread over rows"),
  );
}
