// What the pattern finds: the objects of the page that is shown, and each column's rules in words.
import { colourAt } from "../shared/colours.js";
import {
  busy,
  button,
  failure,
  grid,
  hint,
  iconButton,
  notice,
  tabs,
  warnings,
} from "../shared/controls.js";
import { h } from "../shared/dom.js";
import { nestedTable } from "../shared/nested.js";
import { capitalised, clipped, counted } from "../shared/words.js";
import { adopt, vouch } from "./corrections.js";
import * as lessons from "./lesson.js";
import { isOutlined } from "./marks.js";
import { change, doc, found, learning, sheet } from "./state.js";

const FAULTS_SHOWN = 3;

const quoted = (value) => (value === null ? "nothing" : h("q", clipped(value, 60)));
const REASONS = {
  witnesses: ({ other }) => ["but elsewhere the page says ", quoted(other)],
  rivals: ({ other }) => ["but another rule fits your examples too, and gives ", quoted(other)],
  shape: () => "which is unlike your examples",
  stand_in: () => "which was found in another place than in your examples",
};

let tab = "objects";

// `look` shows the page that a doubt is about.
export function resultsPanel(redraw, look) {
  const { value: learned, error, isBusy } = learning;
  const choose = (id) => {
    tab = id;
    redraw();
  };
  const { state } = doc;
  const shown = state.showsExamples ? [found()] : Object.values(learned?.pages ?? {});
  const count = shown.reduce((sum, each) => sum + (each?.count ?? 0), 0);
  const choices = [
    ["objects", ["Objects", h("span.badge", count)]],
    ["rules", "Rules"],
  ];
  const useAsExample = (row) =>
    change(() => void adopt(state.lesson.root, sheet().rows, row, found().rows));
  const confirm = (doubt) =>
    isBusy || change(() => vouch(state.lesson.root, sheet(), found().rows, doubt));
  const table = () => {
    if (tab === "rules") return rulesTable(learned, lessons.colours(state.lesson));
    return state.showsExamples ? objectsTable(learned, found(), useAsExample) : wholeTable(learned);
  };
  return [
    h(
      ".bar",
      h("h2", "Pattern"),
      isBusy && busy("Learning…"),
      learned && tabs("Results", choices, tab, choose),
    ),
    h(
      ".scroll",
      { key: "results", "aria-busy": isBusy },
      error
        ? failure(error)
        : learned && [
            nextDoubt(learned, { look, confirm }),
            warnings(faultsAndHints(learned)),
            table(),
          ],
    ),
  ];
}

const faultsAndHints = ({ faults, hints }) =>
  [...faults.slice(0, FAULTS_SHOWN), ...hints].map(capitalised);

// The gravest of the learner's doubts. Once its record is in sight, the user can vouch for it.
function nextDoubt({ doubts: [doubt, ...later] }, { look, confirm }) {
  if (!doubt) return null;
  const reason = REASONS[doubt.cause]?.(doubt) ?? "which is doubtful";
  const action = { look: "small", key: "doubt" };
  return notice(
    "warn",
    h(
      "p",
      h("strong", `Check ${doubt.column} next. `),
      "One object has ",
      quoted(doubt.value),
      ", ",
      reason,
      ".",
    ),
    h(
      "p.doubt",
      isOutlined(doubt)
        ? [
            button("The outlined object is right", () => confirm(doubt), action),
            "If not, click the right value on the page.",
          ]
        : button("Look at it", () => look(doubt), action),
      later.length > 0 && h("span.hint", `${counted(later.length, "more doubt")} after this`),
    ),
  );
}

function objectsTable(learned, page, onAdopt) {
  if (!page?.count) {
    return hint("Nothing is found on this page. If it has objects, add one as an example.");
  }
  const adoption = {
    name: "",
    draw: (_, index) =>
      iconButton("add", "Use as an example", () => onAdopt(page.rows[index]), {
        key: `adopt ${index}`,
      }),
  };
  const unshown = page.count - page.objects.length;
  return [
    nestedTable(learned.scheme, page.objects, { after: [adoption] }),
    unshown > 0 && hint(`And ${counted(unshown, "more object")}.`),
  ];
}

// A suggested table is shown for all its pages at once, as a run would store it.
const wholeTable = ({ scheme, pages }) =>
  nestedTable(
    scheme,
    Object.values(pages).flatMap(({ objects }) => objects),
  );

const withCode = (text) =>
  text.split("`").map((part, index) => (index % 2 ? h("code", part) : part));

function rulesTable(learned, colours) {
  const line = ({ column, rules, found: count, is_table: isTable }) => {
    const colour = colourAt(colours.get(column));
    return h(
      "tr",
      h(
        "td.nowrap",
        colour && h("span.swatch", { style: { "--colour": colour } }),
        column || "Objects",
      ),
      h(
        "td",
        rules.map((rule) => h("p", withCode(capitalised(rule)))),
      ),
      h("td.number", counted(count, isTable ? "row" : "value")),
    );
  };
  return grid(["Column", "Rule", h("th.number", "On all pages")], learned.columns.map(line));
}
