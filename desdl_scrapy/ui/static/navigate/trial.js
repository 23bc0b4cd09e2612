// What came of trying a script on a few pages.
import { busy, counted, failure, h, iconButton, notice, tabs } from "../shared/dom.js";
import { nestedTable, pageColumn } from "../shared/nested.js";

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
      : h("p.hint.padded", "No records came of it. The trace shows what each path matched."),
    count > objects.length &&
      h("p.hint.padded", `And ${counted(count - objects.length, "more record")}.`),
  ];
}
