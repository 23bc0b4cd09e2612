// The example table: its columns, and each page's rows. Plain data, as it is in a document.
//
//   column  { id, name, kind: "atom" | "list" | "table", type, variants: [{ id, columns }] }
//           It may be `isKey`, `isOff` (unticked) or `isUnnamed`, and `prefers` a kind of choice.
//   row     { id, variant, cells }, with cells by column id: each a list of values, or of rows
//   value   { text, node, attribute }
import { cellOf, fittest } from "../shared/nested.js";

const newId = () => crypto.randomUUID().slice(0, 13);

export const newColumn = (name, kind = "atom", variants = []) => ({
  id: newId(),
  name,
  kind,
  variants,
});
export const newVariant = (columns) => ({ id: newId(), columns });

export const newLesson = () => ({ root: newColumn("", "table", [newVariant([])]), sheets: [] });
export const newSheet = (page) => ({ page, rows: [], wrong: [], complete: false, partial: true });

export function newRow(variant) {
  const tables = variant.columns.filter((column) => column.kind === "table");
  const cells = Object.fromEntries(tables.map((table) => [table.id, [newRow(table.variants[0])]]));
  return { id: newId(), variant: variant.id, cells };
}

export const variantOf = (table, row) => table.variants.find(({ id }) => id === row.variant);
export const cellKey = (row, column) => `${row.id}:${column.id}`;
export const itemsOf = (row, column) => row.cells[column.id] ?? [];
export const itemsToChange = (row, column) => (row.cells[column.id] ??= []);

// Every column at any depth, with its dotted path.
export function* columnsIn(table, above = []) {
  for (const variant of table.variants) {
    for (const column of variant.columns) {
      const names = [...above, column.name];
      yield { column, variant, table, names, path: names.join(".") };
      yield* columnsIn(column, names);
    }
  }
}

// Every cell of these rows, in the order in which they are filled.
export function* cellsIn(table, rows) {
  for (const row of rows) {
    for (const column of variantOf(table, row).columns) {
      const items = itemsOf(row, column);
      yield { key: cellKey(row, column), row, column, items, table, rows };
      if (column.kind === "table") yield* cellsIn(column, items);
    }
  }
}

export const valueCells = (table, rows) =>
  [...cellsIn(table, rows)].filter(({ column }) => column.kind !== "table");

function rowsOfVariant(lesson, variant) {
  const rows = lesson.sheets.flatMap((sheet) => {
    const tables = [...cellsIn(lesson.root, sheet.rows)].filter(
      ({ column }) => column.kind === "table",
    );
    return [...sheet.rows, ...tables.flatMap(({ items }) => items)];
  });
  return rows.filter((row) => row.variant === variant.id);
}

// Columns of one path share a colour, whatever their variants.
export function colours(lesson) {
  const paths = [...columnsIn(lesson.root)]
    .filter(({ column }) => column.kind !== "table")
    .map(({ path }) => path);
  return new Map([...new Set(paths)].map((path, index) => [path, index]));
}

export function freeName(variant, wanted) {
  const isTaken = (name) => variant.columns.some((column) => column.name === name);
  if (wanted && !isTaken(wanted)) return wanted;
  let number = wanted ? 2 : variant.columns.length + 1;
  while (isTaken(`${wanted || "Column"}${number}`)) number++;
  return `${wanted || "Column"}${number}`;
}

export function insertColumn(variant, index, name) {
  const column = newColumn(freeName(variant, name));
  column.isUnnamed = column.name !== name;
  variant.columns.splice(index, 0, column);
  return column;
}

// A script's KEY is a list of words, so a key's name is one word.
export function rename(variant, column, wanted) {
  const name = column.isKey ? wanted.replace(/[\s,]+/g, "_") : wanted;
  if (name && name !== column.name)
    Object.assign(column, { name: freeName(variant, name), isUnnamed: false });
}

// Columns of one name are one column to a script, whatever their variants.
export function setIsKey(root, name, isKey) {
  for (const variant of root.variants) {
    for (const column of variant.columns.filter((each) => each.name === name)) {
      column.isKey = isKey;
      rename(variant, column, name);
    }
  }
}

export const ticked = (table) => ({
  ...table,
  variants: table.variants.map(({ id, columns }) => ({
    id,
    columns: columns.filter(({ isOff }) => !isOff).map(ticked),
  })),
});

export function setIsList(lesson, variant, column, isList) {
  column.kind = isList ? "list" : "atom";
  if (!isList) for (const row of rowsOfVariant(lesson, variant)) itemsOf(row, column).splice(1);
}

export function group(lesson, variant, columns, name) {
  const rows = rowsOfVariant(lesson, variant);
  const inner = newVariant(columns);
  const place = variant.columns.indexOf(columns[0]);
  variant.columns = variant.columns.filter((column) => !columns.includes(column));
  const table = newColumn(freeName(variant, name), "table", [inner]);
  variant.columns.splice(place, 0, table);
  for (const row of rows) {
    const cells = Object.fromEntries(columns.map((column) => [column.id, itemsOf(row, column)]));
    row.cells[table.id] = [{ ...newRow(inner), cells }];
  }
}

// Gives a row columns of its own, at first the same as those that it had.
export function splitOff(lesson, table, row) {
  const copy = (column) => ({
    ...column,
    id: newId(),
    variants: column.variants.map(copyVariant),
  });
  const copyVariant = (variant) => newVariant(variant.columns.map(copy));
  const variant = copyVariant(variantOf(table, row));
  table.variants.push(variant);
  setVariant(lesson, table, row, variant);
}

// The row keeps the values of the columns that both variants have.
export function setVariant(lesson, table, row, variant) {
  const former = variantOf(table, row);
  Object.assign(row, rowFrom(table, plainRow(table, row), variant), { id: row.id });
  dropIfUnused(lesson, table, former);
}

export function removeRow(lesson, table, rows, row) {
  rows.splice(rows.indexOf(row), 1);
  dropIfUnused(lesson, table, variantOf(table, row));
}

function dropIfUnused(lesson, table, variant) {
  if (table.variants.length > 1 && !rowsOfVariant(lesson, variant).length) {
    table.variants.splice(table.variants.indexOf(variant), 1);
  }
}

// A plain row is one as the server has it: { cells }, by column name, and with no empty cell.
function plainRow(table, row) {
  const cells = variantOf(table, row).columns.flatMap((column) => {
    const items = itemsOf(row, column);
    const filled =
      column.kind === "table" ? plainRows(column, items) : items.filter(({ text }) => text.trim());
    return filled.length ? [[column.name, column.kind === "atom" ? filled[0] : filled]] : [];
  });
  return { cells: Object.fromEntries(cells) };
}

export const plainRows = (table, rows) =>
  rows.map((row) => plainRow(table, row)).filter(({ cells }) => Object.keys(cells).length);

export function rowFrom(
  table,
  { cells },
  variant = fittest(table.variants, Object.keys(cells), (each) => each.columns),
) {
  const row = newRow(variant);
  for (const column of variant.columns) {
    const items = [cellOf(cells, column.name) ?? []].flat();
    const own = items.filter((item) => "cells" in item === (column.kind === "table"));
    if (own.length)
      row.cells[column.id] = own.map((item) => (item.cells ? rowFrom(column, item) : { ...item }));
  }
  return row;
}

// Every value of these plain rows, with the path of its column.
export function* valuesIn(rows, above = "") {
  for (const { cells } of rows) {
    for (const [name, cell] of Object.entries(cells)) {
      for (const item of [cell].flat()) {
        if (item.cells) yield* valuesIn([item], `${above}${name}.`);
        else yield { ...item, path: above + name };
      }
    }
  }
}
