// A suggested table: its columns can be unticked and renamed before the site is taken.
import { h } from "../shared/dom.js";
import { COLOURS } from "../shared/page-copy.js";
import { routeCard } from "../start/route.js";
import { nameField } from "./example-table.js";
import * as lessons from "./lesson.js";

export function suggestedColumns(editor, suggestion) {
  const columns = [...lessons.columnsIn(editor.lesson.root)];
  const isLast = columns.filter(({ column }) => !column.isOff).length === 1;
  const box = ({ column, variant, path }) =>
    h(
      "div",
      { style: { "--colour": COLOURS[editor.colours.get(path) % COLOURS.length] } },
      h("input", {
        type: "checkbox",
        key: `keep ${column.id}`,
        checked: !column.isOff,
        disabled: Boolean(column.isKey) || (isLast && !column.isOff),
        title: column.isKey && "An object is known by this column",
        "aria-label": `Keep the column ${column.name}`,
        onchange: ({ target }) => editor.change(() => void (column.isOff = !target.checked)),
      }),
      nameField(editor, variant, column, `name ${column.id}`),
      column.isKey && h("span.kind", "key"),
    );
  return [h("h3", "Columns"), h(".suggested", columns.map(box)), routeCard(suggestion)];
}
