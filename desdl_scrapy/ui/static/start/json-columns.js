// The columns of a site that is read from JSON. It has no page to point at, and no pattern.
import { h } from "../shared/dom.js";
import { nestedTable, pageColumn } from "../shared/nested.js";

const OBJECTS_SHOWN = 10;

const namesOf = ({ scheme }) => [...new Set(scheme.variants.flat().map(({ name }) => name))];

// The new name of each column that is ticked, by its suggested name.
export const keptColumns = (site, edits) =>
  Object.fromEntries(
    namesOf(site)
      .filter((name) => !edits[name]?.isOff)
      .map((name) => [name, edits[name]?.name || name]),
  );

export function columnBoxes(site, doc) {
  const kept = keptColumns(site, doc.state.columns);
  const box = (name) => {
    const edit = (change) =>
      doc.change(({ columns }) => (columns[name] = { ...columns[name], ...change }));
    const [isKey, isKept] = [site.key.includes(name), Object.hasOwn(kept, name)];
    return h(
      "div",
      h("input", {
        type: "checkbox",
        key: `keep ${name}`,
        checked: isKept,
        disabled: isKey || (isKept && Object.keys(kept).length === 1),
        "aria-label": `Keep the column ${name}`,
        onchange: ({ target }) => edit({ isOff: !target.checked }),
      }),
      h("input.name", {
        key: `name ${name}`,
        value: doc.state.columns[name]?.name || name,
        spellcheck: "false",
        "aria-label": `Name of the column ${name}`,
        onchange: ({ target }) => edit({ name: target.value.trim().replace(/\s+/g, "_") }),
      }),
      isKey && h("span.kind", "key"),
    );
  };
  return h(".suggested", namesOf(site).map(box));
}

export function sampleTable(site, edits) {
  const kept = Object.entries(keptColumns(site, edits));
  const renamed = (object) => ({
    _page: object._page,
    ...Object.fromEntries(kept.map(([suggested, name]) => [name, object[suggested]])),
  });
  const scheme = { variants: [kept.map(([, name]) => ({ name }))] };
  const objects = site.objects.slice(0, OBJECTS_SHOWN).map(renamed);
  return nestedTable(scheme, objects, { after: [pageColumn] });
}
