// Draws the example table, with the menus that reshape it.
import { colourAt } from "../shared/colours.js";
import { button, checkbox, field, iconButton } from "../shared/controls.js";
import { h } from "../shared/dom.js";
import { ask, menu } from "../shared/overlays.js";
import * as lessons from "./lesson.js";

const TYPES = {
  text: "Text",
  price: "Price",
  number: "Number",
  integer: "Whole number",
  date: "Date",
  url: "Address",
};

// `editor` has the lesson and its colours, and change(), edit(), focus(), activate() and toPage().
export function exampleTable(editor, table, rows, above = "", holder = null) {
  const runs = [];
  for (const row of rows) {
    if (runs.at(-1)?.variant.id !== row.variant)
      runs.push({ variant: lessons.variantOf(table, row), own: [] });
    runs.at(-1).own.push(row);
  }
  if (!runs.length) runs.push({ variant: table.variants[0], own: [] });
  const grids = runs.map(({ variant, own }) => {
    const place = { editor, table, rows, variant, above, run: own[0]?.id ?? table.id };
    const addColumn = () => insertColumn(place, variant.columns.length, own[0]);
    return h(
      "table.sheet",
      h(
        "thead",
        h(
          "tr",
          variant.columns.map((column) => heading(place, column, own[0])),
          h(
            "th.handle",
            iconButton(
              "add",
              table.name ? `Add a column to ${table.name}` : "Add a column",
              addColumn,
            ),
          ),
        ),
      ),
      h(
        "tbody",
        own.length
          ? own.map((row) => line(place, row))
          : h(
              "tr",
              h(
                "td.none",
                { colspan: variant.columns.length + 1 },
                above ? "No rows" : "No examples here. This page serves as a sample.",
              ),
            ),
      ),
    );
  });
  const addRow = () =>
    editor.change(() => {
      const row = lessons.newRow(runs.at(-1).variant);
      (holder ? lessons.itemsToChange(holder, table) : rows).push(row);
      return lessons.valueCells(table, [row])[0]?.key;
    });
  const label = above ? `Add a row to ${table.name}` : "Add an example";
  return h(
    ".sheets",
    grids,
    button(label, addRow, { look: "quiet.small", icon: "add", key: `add ${rows[0]?.id}` }),
  );
}

export const nameField = (editor, variant, column, key) =>
  h("input.name", {
    key,
    value: column.name,
    "aria-label": `Name of the column ${column.name}`,
    spellcheck: "false",
    onfocus: ({ target }) => target.select(),
    onchange: ({ target }) => {
      editor.edit(() => lessons.rename(variant, column, target.value.trim().replace(/^_+/, "")));
      target.value = column.name;
    },
  });

function heading(place, column, row) {
  const { editor, variant, above, run } = place;
  const colour = colourAt(editor.colours.get(above + column.name));
  const badge = { list: "list", table: "table" }[column.kind] ?? column.type;
  return h(
    "th",
    {
      scope: "col",
      style: {
        "--colour": colour ?? "var(--line-strong)",
        width: `${share(variant, column, place.rows)}%`,
      },
    },
    h(
      ".heading",
      nameField(editor, variant, column, `name ${run}:${column.id}`),
      badge && h("span.kind", badge),
      iconButton(
        "down",
        `Options for ${column.name}`,
        (event) => columnMenu(event.currentTarget, place, column, row),
        {
          key: `options ${run}:${column.id}`,
          "aria-haspopup": "menu",
        },
      ),
    ),
  );
}

// A column's part of the width, in percent, by the length of its values.
function share(variant, column, rows) {
  const lengths = (each) =>
    rows.flatMap((row) => row.cells[each.id] ?? []).map(({ text }) => text.length);
  const weight = (each) =>
    each.kind === "table" ? 58 : Math.min(30, Math.max(12, ...lengths(each)));
  return (95 * weight(column)) / variant.columns.reduce((sum, each) => sum + weight(each), 0);
}

function insertColumn({ editor, variant, run }, index, row) {
  let column;
  editor.change(() => {
    column = lessons.insertColumn(variant, index, "");
    return row && lessons.cellKey(row, column);
  });
  editor.focus(`name ${run}:${column.id}`);
}

function columnMenu(anchor, place, column, row) {
  const { editor, table, variant } = place;
  const index = variant.columns.indexOf(column);
  const change = (mutate) => () => editor.change(() => void mutate());
  const isTable = column.kind === "table";
  const types = Object.entries(TYPES).map(([type, label]) => ({
    label,
    checked: (column.type ?? "text") === type,
    run: change(() => (column.type = type === "text" ? undefined : type)),
  }));
  menu(anchor, [
    { label: "Insert a column before", run: () => insertColumn(place, index, row) },
    { label: "Insert a column after", run: () => insertColumn(place, index + 1, row) },
    { label: "Group into an inner table…", run: () => askToGroup(place, index) },
    row && {
      label: "Split into a new variant",
      run: change(() => lessons.splitOff(editor.lesson, table, row)),
    },
    !isTable && {
      label: "A list of values",
      checked: column.kind === "list",
      run: () =>
        editor.change(() => {
          lessons.setIsList(editor.lesson, variant, column, column.kind !== "list");
          return row && column.kind === "list" ? lessons.cellKey(row, column) : null;
        }),
    },
    ...(isTable ? [] : ["-", ...types]),
    "-",
    { label: "Remove the column", run: change(() => variant.columns.splice(index, 1)) },
  ]);
}

function askToGroup({ editor, variant }, first) {
  const boxes = variant.columns.map((column, index) =>
    checkbox(column.name, { name: column.id, checked: index >= first }),
  );
  const content = [
    h("p", "An inner table holds what repeats within one object, such as an author’s books."),
    field("Name", {
      name: "name",
      value: lessons.freeName(variant, "Items"),
      required: true,
      pattern: "[^_].*",
    }),
    h("fieldset", h("legend", "Columns"), boxes),
  ];
  return ask("Group into an inner table", content, "Group", (form) => {
    const columns = variant.columns.filter((column) => form.has(column.id));
    if (!columns.length) throw new Error("Choose at least one column.");
    editor.change(() => lessons.group(editor.lesson, variant, columns, form.get("name").trim()));
  });
}

function line(place, row) {
  const { table, variant } = place;
  const label = table.name ? `Options for this row of ${table.name}` : "Options for this example";
  const options = iconButton("more", label, (event) => rowMenu(event.currentTarget, place, row), {
    key: `row ${row.id}`,
    "aria-haspopup": "menu",
  });
  return h(
    "tr",
    variant.columns.map((column) => cell(place, row, column)),
    h("td.handle", options),
  );
}

function rowMenu(anchor, { editor, table, rows, variant }, row) {
  const { lesson } = editor;
  const reshape = (mutate) => () =>
    editor.change(() => {
      mutate();
      return lessons.valueCells(table, [row]).find(({ items }) => !items.length)?.key;
    });
  const variants = table.variants.map((each, index) => ({
    label: `Variant ${index + 1}`,
    hint: each.columns.map(({ name }) => name).join(", "),
    checked: each === variant,
    run: reshape(() => lessons.setVariant(lesson, table, row, each)),
  }));
  menu(anchor, [
    ...(variants.length > 1 ? [...variants, "-"] : []),
    {
      label: "Split into a new variant",
      hint: "Gives this row columns of its own",
      run: reshape(() => lessons.splitOff(lesson, table, row)),
    },
    {
      label: "Remove the row",
      run: () => editor.change(() => lessons.removeRow(lesson, table, rows, row)),
    },
  ]);
}

function cell({ editor, above }, row, column) {
  const items = lessons.itemsOf(row, column);
  if (column.kind === "table")
    return h("td.inner", exampleTable(editor, column, items, `${above}${column.name}.`, row));
  const key = lessons.cellKey(row, column);
  const slots = column.kind === "list" ? items.length + 1 : 1;
  const input = (_, index) =>
    h("input.value", {
      key: `${key} ${index}`,
      value: items[index]?.text ?? "",
      title: items[index]?.text,
      placeholder: index ? "and…" : "Click on the page",
      "aria-label": column.name,
      spellcheck: "false",
      dir: "auto",
      // Focus alone does not choose the cell, or Tab could not pass over it.
      onkeydown: (event) => {
        if (event.key !== "Enter" || event.target.value !== event.target.defaultValue) return;
        editor.activate(key);
        editor.toPage();
      },
      onclick: () => editor.activate(key),
      onchange: ({ target }) =>
        editor.edit(() => retype(lessons.itemsToChange(row, column), index, target.value.trim())),
    });
  return h("td.cell", { "data-cell": key }, Array.from({ length: slots }, input));
}

// Text that is cut shorter is still in the element that was pointed at.
function retype(items, index, text) {
  const former = items[index];
  if (text)
    items[index] = former?.text.includes(text)
      ? { ...former, text }
      : { text, node: null, attribute: null };
  else items.splice(index, 1);
}
