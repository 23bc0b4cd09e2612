// The objects that a run added, changed and removed, and the history of any one object.
import { post } from "../shared/api.js";
import { button, failure, field, hint } from "../shared/controls.js";
import { h } from "../shared/dom.js";
import { nestedTable, pageColumn } from "../shared/nested.js";
import { ask, inform } from "../shared/overlays.js";
import { go } from "../shared/router.js";
import { capitalised, counted } from "../shared/words.js";
import { when } from "./report.js";

const TONES = { added: "good", changed: "warn", removed: "bad" };

const changeColumn = {
  name: "Change",
  draw: ({ _change: change }) => h(`span.badge.${TONES[change] ?? "plain"}`, capitalised(change)),
};

async function showStory(site, name, key) {
  const { scheme, objects } = await post("runs/story", { site, table: name, key });
  const run = { name: "Run", draw: ({ _run: id, _time: time }) => `${id} · ${when(time)}` };
  const why = objects.filter((each) => each._evidence);
  inform(`History of ${key.join(", ")}`, [
    h(
      ".scroll",
      nestedTable(scheme, objects, { before: [run, changeColumn], after: [pageColumn] }),
    ),
    why.map((each) =>
      h("p", `${capitalised(each._change)} in run ${each._run}: ${each._evidence}`),
    ),
  ]);
}

// For any object of the table, whether or not this run changed it.
function askForStory(site, name, key) {
  const fields = key.map((column) => field(column, { name: "key", required: true }));
  return ask("Which object’s history?", fields, "Show", (form) =>
    showStory(site, name, form.getAll("key")),
  );
}

function summary(run, count, shown) {
  if (count > shown) return `${shown} of ${counted(count, "change")} are shown.`;
  if (count) return "";
  return run.records ? "Nothing has changed since the run before." : "This run found no records.";
}

// `loaded` is the task that fetches each table's changed objects.
export function changedObjects(run, loaded, site) {
  if (run.state !== "published") return hint("Changes show once a run is published.");
  if (run.isPruned) return hint("This run’s history has been pruned.");
  if (loaded.error) return failure(loaded.error);
  return (loaded.value ?? []).map(({ name, scheme, objects }) => {
    const { added, changed, removed } = run.changes[name];
    const key = run.keys[name] ?? [];
    const story = {
      name: "",
      draw: (object, index) =>
        button(
          "History",
          () =>
            showStory(
              site,
              name,
              key.map((column) => String(object[column])),
            ),
          { look: "link", key: `story ${name} ${index}` },
        ),
    };
    return [
      h(
        ".bar",
        h("h3", name, h("small", summary(run, added + changed + removed, objects.length))),
        key.length > 0 &&
          button("History of…", () => askForStory(site, name, key), {
            look: "small",
            key: `story ${name}`,
          }),
        button("Query this table", () => go("query", { table: name }), {
          look: "small",
          key: `query ${name}`,
        }),
      ),
      nestedTable(scheme, objects, {
        before: [changeColumn, ...(key.length ? [story] : [])],
        after: [pageColumn],
      }),
    ];
  });
}
