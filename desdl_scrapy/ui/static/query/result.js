// A query's result: a page of its objects, its downloads, and the equal command.
import { button, empty, iconButton } from "../shared/controls.js";
import { h } from "../shared/dom.js";
import { nestedTable, pageColumn, siteColumn } from "../shared/nested.js";
import { menu, toast } from "../shared/overlays.js";
import { numeral } from "../shared/words.js";

const FORMATS = {
  csv: "CSV, unnested",
  xlsx: "Excel workbook",
  json: "JSON",
  jsonl: "JSON Lines",
  parquet: "Parquet",
  xml: "DTOR (XML)",
};

export function pager({ start, objects, total, hasMore }, turnBy) {
  return [
    h(
      "span.hint",
      total
        ? `${numeral(start + 1)}–${numeral(start + objects.length)} of ${numeral(total)}${hasMore ? "+" : ""}`
        : "",
    ),
    iconButton("back", "Previous page", () => turnBy(-1), { disabled: !start }),
    iconButton("forward", "Next page", () => turnBy(1), {
      disabled: start + objects.length >= total,
    }),
  ];
}

export function downloadButton(download, disabled) {
  const items = Object.entries(FORMATS).map(([suffix, label]) => ({
    label,
    run: () => download(suffix),
  }));
  return button("Download", (event) => menu(event.currentTarget, items), {
    look: "small",
    icon: "download",
    disabled,
    "aria-haspopup": "menu",
  });
}

export function resultTable({ scheme, objects, operators }, sourceName) {
  if (!objects.length && !operators.length)
    return empty("table", `${sourceName} has no objects`, "Choose another table or file above.");
  if (!objects.length)
    return empty(
      "search",
      "No object passes",
      "A bare value must be equal. Put ~ before it to match a part, in any case.",
    );
  return nestedTable(scheme, objects, {
    after: [
      objects.some((each) => each._site) && siteColumn,
      objects.some((each) => each._page) && pageColumn,
    ].filter(Boolean),
  });
}

export function commandLine(text) {
  const copy = () =>
    navigator.clipboard.writeText(text).then(() => toast("The command is copied."));
  return h(
    "footer.command",
    h("code", { "aria-label": "The same query as a command" }, text),
    iconButton("copy", "Copy the command", copy),
  );
}
