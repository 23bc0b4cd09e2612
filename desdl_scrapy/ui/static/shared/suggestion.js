// A suggested site's columns and route. Start shows them for JSON, and Teach for a pattern.
import { warnings } from "./controls.js";
import { h } from "./dom.js";
import { capitalised } from "./words.js";

// A column is { id, name, nameField, colour, isKept, isKey, canBeKey, setKept, setKey }.
export function columnBoxes(columns) {
  const isOneLeft = columns.filter(({ isKept }) => isKept).length === 1;
  const box = ({ id, name, nameField, colour, isKept, isKey, canBeKey, setKept, setKey }) =>
    h(
      "div",
      { style: colour && { "--colour": colour } },
      h("input", {
        type: "checkbox",
        key: `keep ${id}`,
        checked: isKept,
        disabled: isKept && (isKey || isOneLeft),
        "aria-label": `Keep the column ${name}`,
        onchange: ({ target }) => setKept(target.checked),
      }),
      nameField,
      canBeKey &&
        h(
          "button.key",
          {
            key: `key ${id}`,
            disabled: !isKept,
            title: "The key’s columns identify an object from run to run",
            "aria-label": `Use ${name} in the key`,
            "aria-pressed": isKey,
            onclick: () => setKey(!isKey),
          },
          "key",
        ),
    );
  return [h("h3", "Columns"), h(".suggested", columns.map(box))];
}

// The way that a run will take through the site, and what is unsure about it.
export const routeCard = ({ route, size, doubts }) =>
  h(
    ".route",
    h("h3", "The route", h("small", size)),
    h(
      "ol",
      route.map((step) => h("li", capitalised(step))),
    ),
    warnings(doubts.map(capitalised)),
  );
