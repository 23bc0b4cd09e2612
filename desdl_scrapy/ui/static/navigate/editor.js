// A text area for a script, over a coloured copy of its text with line numbers.
import { fill, h } from "../shared/dom.js";

const TOKENS =
  /(<!--.*?(?:-->|$))|(<\/?[\w:-]+|\/?>)|("[^"]*"|'[^']*')|([\w:-]+(?==))|[^<>"'\w/]+|./g;
const KINDS = ["", "comment", "tag", "text", "attribute"];

export function scriptEditor(onEdit) {
  const coloured = h("pre", { "aria-hidden": true });
  const area = h("textarea", {
    "aria-label": "Script",
    spellcheck: "false",
    oninput: () => onEdit(area.value.replaceAll("\n", lineEnd)),
  });
  let lineEnd = "\n"; // a text area knows only \n, and the file keeps its own
  let shown = [];
  let fresh = new Set();

  const token = (match) => {
    const kind = KINDS[match.findIndex((group, index) => index && group)];
    return kind ? h(`span.${kind}`, match[0]) : match[0];
  };

  return {
    element: h(".editor", h(".editor-text", coloured, area)),

    // Lines that were recorded, not typed, are tinted.
    show(script, faultyLine) {
      lineEnd = script.includes("\r\n") ? "\r\n" : "\n";
      const text = script.replaceAll("\r\n", "\n");
      const lines = text.split("\n");
      const isRecorded = area.value !== text;
      if (isRecorded) {
        fresh = new Set(shown.length > 1 ? lines.filter((line) => !shown.includes(line)) : []);
        area.value = text;
      }
      shown = lines;
      const look = (line, index) =>
        index + 1 === faultyLine ? ".line.faulty" : fresh.has(line) ? ".line.fresh" : ".line";
      fill(
        coloured,
        lines.map((line, index) => h(look(line, index), [...line.matchAll(TOKENS)].map(token))),
      );
      if (isRecorded)
        [...coloured.querySelectorAll(".fresh")]
          .at(-1)
          ?.scrollIntoView({ block: "center", inline: "start" });
    },
  };
}
