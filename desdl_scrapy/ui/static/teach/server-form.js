// A lesson as the server takes it and gives it.
import {
  cellsIn,
  columnsIn,
  newColumn,
  newVariant,
  plainRows,
  rowFrom,
  ticked,
  valuesIn,
} from "./lesson.js";

function hasGaps(table, rows) {
  const begun = [...cellsIn(table, rows)].filter(
    (cell) => plainRows(cell.table, [cell.row]).length,
  );
  return begun.some(
    ({ column, items }) => !(column.kind === "table" ? plainRows(column, items) : items).length,
  );
}

export function toServer({ root: whole, sheets }) {
  const root = ticked(whole);
  const heading = ({ name, kind, variants }) => ({
    name,
    kind,
    variants: variants.map((each) => each.columns.map(heading)),
  });
  const taught = new Set(
    [...valuesIn(sheets.flatMap((sheet) => plainRows(root, sheet.rows)))].map(({ path }) => path),
  );
  const columns = [...columnsIn(root)].filter(({ path }) => taught.has(path));
  const paths = new Map(columns.map(({ column, path }) => [column.id, path]));
  return {
    scheme: heading(root),
    types: Object.fromEntries(
      columns.filter(({ column }) => column.type).map(({ column, path }) => [path, column.type]),
    ),
    sheets: sheets.map((sheet) => ({
      ...sheet,
      page: sheet.page.id,
      // An empty cell may be one that was passed over, so it is no proof that the value is absent.
      partial: sheet.partial && hasGaps(root, sheet.rows),
      rows: plainRows(root, sheet.rows),
      wrong: sheet.wrong
        .filter(({ column }) => paths.has(column))
        .map(({ column, node }) => ({ column: paths.get(column), node })),
    })),
  };
}

export function fromServer({ scheme, types, sheets }) {
  const build = ({ name, kind, variants }) =>
    newColumn(
      name,
      kind,
      variants.map((each) => newVariant(each.map(build))),
    );
  const root = build(scheme);
  if (!root.variants.length) root.variants.push(newVariant([]));
  const columns = [...columnsIn(root)];
  for (const [name, type] of Object.entries(types)) {
    const isMeant = ({ column, path }) =>
      [column.name, path].some((each) => each.toLowerCase() === name.toLowerCase());
    for (const { column } of columns.filter(isMeant)) column.type = type;
  }
  for (const { path, kind } of valuesIn(sheets.flatMap(({ rows }) => rows))) {
    for (const { column } of columns.filter((each) => each.path === path)) column.prefers ??= kind;
  }
  const idOf = (named) => columns.find(({ path }) => path === named)?.column.id;
  return {
    root,
    sheets: sheets.map((sheet) => ({
      ...sheet,
      rows: sheet.rows.map((row) => rowFrom(root, row)),
      wrong: sheet.wrong.map((each) => ({ ...each, column: idOf(each.column) })),
    })),
  };
}
