// The columns of a site that is read from JSON. It has no page to point at, and no pattern.
import { h } from "../shared/dom.js";
import { cellOf, nestedTable, pageColumn } from "../shared/nested.js";
import { columnBoxes } from "../shared/suggestion.js";

const OBJECTS_SHOWN = 10;

// Each suggested column, as the user's edits leave it.
function columnsOf({ scheme, key }, edits) {
  const suggested = new Map(scheme.variants.flat().map(({ name, kind }) => [name, kind]));
  return [...suggested].map(([id, kind]) => {
    const { name, isOff, isKey = key.includes(id) } = cellOf(edits, id) ?? {};
    return { id, name: name || id, isKept: !isOff, isKey, canBeKey: kind === "atom" };
  });
}

const keptColumns = (site, edits) => columnsOf(site, edits).filter(({ isKept }) => isKept);

// What the server is told: each kept column's new name, and the key in those names.
export function choiceOf(site, edits) {
  const kept = keptColumns(site, edits);
  return {
    columns: Object.fromEntries(kept.map(({ id, name }) => [id, name])),
    key: kept.filter(({ isKey }) => isKey).map(({ name }) => name),
  };
}

export function jsonColumns(site, doc) {
  const describe = (column) => {
    const { id, name } = column;
    const edit = (change) =>
      doc.change(({ columns }) => (columns[id] = { ...cellOf(columns, id), ...change }));
    return {
      ...column,
      nameField: h("input.name", {
        key: `name ${id}`,
        value: name,
        spellcheck: "false",
        "aria-label": `Name of the column ${id}`,
        onchange: ({ target }) => edit({ name: target.value.trim().replace(/\s+/g, "_") }),
      }),
      setKept: (isKept) => edit({ isOff: !isKept }),
      setKey: (isKey) => edit({ isKey }),
    };
  };
  return columnBoxes(columnsOf(site, doc.state.columns).map(describe));
}

export function sampleTable(site, edits) {
  const kept = keptColumns(site, edits);
  const renamed = (object) => ({
    _page: object._page,
    ...Object.fromEntries(kept.map(({ id, name }) => [name, cellOf(object, id)])),
  });
  const objects = site.objects.slice(0, OBJECTS_SHOWN).map(renamed);
  return nestedTable({ variants: [kept] }, objects, { after: [pageColumn] });
}
