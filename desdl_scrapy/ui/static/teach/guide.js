// The strip under the examples: what to do next, and other readings of the last click.
import { button } from "../shared/controls.js";
import { h } from "../shared/dom.js";
import { nameForAddress } from "./picking.js";
import { cells, change, doc, emptyCellAfter, hasExamples, learning, sheet } from "./state.js";

export const guide = (activate) => [
  hasExamples() && h("p", guidance(activate)),
  doc.state.showsExamples &&
    doc.state.lastPick?.choices.length > 1 &&
    alternatives(doc.state.lastPick),
];

function guidance(activate) {
  const cell = cells().find(({ key }) => key === doc.state.active);
  if (cell) {
    const done = button(
      cell.items.length ? "Done" : "Skip",
      () => activate(emptyCellAfter(cell.key)),
      { look: "small" },
    );
    return [
      cell.column.kind === "list" ? "Click each " : "Click the ",
      h("strong", cell.column.name),
      " on the page. Esc goes there.",
      done,
    ];
  }
  if (learning.value) return "Is a value wrong or missed? Click it on the page.";
  return sheet().rows.length === 1 &&
    doc.state.lesson.sheets.every((each) => each === sheet() || !each.rows.length)
    ? "Click more values for more columns. Then add a second example, and learn."
    : "Learn the pattern, or click a value to start another example.";
}

function alternatives(pick) {
  const cell = cells().find(({ key }) => key === pick.cell);
  const value = cell?.items.find(({ node, text }) => node === pick.node && text === pick.text);
  if (!value) return null;
  const choose = (choice) =>
    change((state) => {
      Object.assign(value, choice);
      cell.column.prefers = choice.kind;
      if (choice.attribute) nameForAddress(cell.column, choice);
      state.lastPick = { ...pick, node: choice.node, text: choice.text };
      return state.active;
    });
  const option = (choice) =>
    h(
      "button.choice",
      {
        key: `choice ${choice.kind}`,
        title: choice.text,
        "aria-pressed": choice.text === value.text,
        onclick: () => choose(choice),
      },
      h("small", choice.kind),
      h("span", choice.text),
    );
  return h(
    ".choices",
    { role: "group", "aria-label": `What to take for ${cell.column.name}` },
    pick.choices.map(option),
  );
}
