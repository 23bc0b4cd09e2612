// A text area for a script, over a coloured copy of its text with line numbers.
import { fill, h } from "../shared/dom.js";

const TOKENS =
  /(<!--.*?(?:-->|$))|(<\/?[\w:-]+|\/?>)|("[^"]*"|'[^']*')|([\w:-]+(?==))|[^<>"'\w/]+|./g;
const KINDS = ["", "comment", "tag", "text", "attribute"];

// A text area knows only \n. The lines around an edit keep the ends that they had.
export function withLineEndsOf(original, typed) {
  const [old, now] = [original, typed].map((text) => text.split(/(?<=\n|\r(?!\n))/));
  const isKept = (index) => old.at(index).replace(/\r\n?/, "\n") === now.at(index);
  const shortest = Math.min(old.length, now.length);
  let [head, tail] = [0, 0];
  while (head < shortest && isKept(head)) head++;
  while (head + tail < shortest && isKept(-1 - tail)) tail++;
  const lineEnd = /\r\n?|\n/.exec(original)?.[0] ?? "\n";
  const edited = now.slice(head, now.length - tail).map((line) => line.replace("\n", lineEnd));
  return [...old.slice(0, head), ...edited, ...old.slice(old.length - tail)].join("");
}

export function scriptEditor(onEdit) {
  const coloured = h("pre", { "aria-hidden": true });
  const area = h("textarea", {
    "aria-label": "Script",
    spellcheck: "false",
    oninput: () => onEdit(withLineEndsOf(original, area.value)),
  });
  let original = "";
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
      original = script;
      const text = script.replace(/\r\n?/g, "\n");
      const lines = text.split("\n");
      const isRecorded = area.value !== text;
      if (isRecorded) {
        fresh = new Set(shown.length > 1 ? lines.filter((line) => !shown.includes(line)) : []);
        area.value = text;
      }
      shown = lines;
      const look = (line, index) =>
        index + 1 === faultyLine ? ".line.faulty" : fresh.has(line) ? ".line.fresh" : ".line";
      let isInComment = false;
      const draw = (line, index) => {
        const rest = isInComment ? /^.*?(?:-->|$)/.exec(line)[0] : "";
        const [opened, closed] = [line.lastIndexOf("<!--"), line.lastIndexOf("-->")];
        if (opened !== closed) isInComment = opened > closed;
        const tokens = [...line.slice(rest.length).matchAll(TOKENS)].map(token);
        return h(look(line, index), rest && h("span.comment", rest), tokens);
      };
      fill(coloured, lines.map(draw));
      if (isRecorded)
        [...coloured.querySelectorAll(".fresh")]
          .at(-1)
          ?.scrollIntoView({ block: "center", inline: "start" });
    },
  };
}
