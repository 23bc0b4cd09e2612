// What came of trying a script on a few pages.
import { busy, failure, hint, iconButton, notice, tabs } from "../shared/controls.js";
import { h } from "../shared/dom.js";
import { nestedTable, pageColumn } from "../shared/nested.js";
import { counted } from "../shared/words.js";

const TROUBLE = /^(WARNING|ERROR|\s+failed):|\d forbidden by robots\.txt/;

export function trialPanel({ value: result, error, isBusy }, tab, choose, close) {
  const isDone = result && !isBusy && !error;
  const choices = isDone && [
    ["records", ["Records", h("span.badge", result.count)]],
    ["trace", "Trace"],
  ];
  return [
    h(
      ".bar",
      h("h2", "Trial"),
      isDone && tabs("Trial", choices, tab, choose),
      iconButton("close", "Close the trial", close),
    ),
    h(
      ".scroll",
      isBusy && busy("Crawling a few pages. Nothing is stored."),
      !isBusy && error && failure(error),
      isDone && (tab === "trace" ? h("pre.log", result.trace.join("\n")) : records(result)),
    ),
  ];
}

function records({ isGood, count, scheme, objects, trace }) {
  const troubles = trace.filter((line) => TROUBLE.test(line));
  const told = troubles.length || isGood ? troubles : trace.slice(-1);
  return [
    told.length > 0 &&
      notice(
        isGood ? "warn" : "bad",
        told.slice(-4).map((line) => h("p", line.trim().replace(/^(WARNING|ERROR): /, ""))),
      ),
    count
      ? nestedTable(scheme, objects, { after: [pageColumn] })
      : hint("No records came of it. The trace shows what each path matched."),
    count > objects.length && hint(`And ${counted(count - objects.length, "more record")}.`),
  ];
}
