// Saves a lesson's examples, pages and pattern, and tells the script of its new names and key.
import { post } from "../shared/api.js";
import { checkbox, field } from "../shared/controls.js";
import { h } from "../shared/dom.js";
import { ask, saveOrAsk } from "../shared/overlays.js";
import { siteNameOf } from "../shared/site-name.js";
import * as lessons from "./lesson.js";
import { toServer } from "./server-form.js";
import { doc, pathOf } from "./state.js";

const topColumns = ({ root }) => root.variants.flatMap((variant) => variant.columns);

// Call when the lesson is what its files hold.
export function noteSaved(version, lesson = doc.state.lesson, home = doc.state.home) {
  const names = Object.fromEntries(topColumns(lesson).map(({ id, name }) => [id, name]));
  doc.noteFile(pathOf(home), { version, names, content: JSON.stringify(toServer(lesson)) });
}

// Marks the key's columns, and returns its other names, which are the script's own variables.
export function markKey(lesson, key) {
  const named = (name) =>
    topColumns(lesson).filter((each) => each.name.toLowerCase() === name.toLowerCase());
  for (const column of key.flatMap(named)) column.isKey = true;
  return key.filter((name) => !named(name).length);
}

function columnChanges(lesson, home) {
  const columns = topColumns(lesson).filter(({ isOff }) => !isOff);
  const { names = {} } = doc.file(pathOf(home));
  const own = columns.filter(({ isKey }) => isKey).map(({ name }) => name);
  const key = [...new Set([...(home.otherKey ?? []), ...own])];
  const renamed = columns.filter(({ id }) => names[id]).map(({ id, name }) => [names[id], name]);
  return { key, drop_key: !key.length, renamed: Object.fromEntries(renamed) };
}

// Resolves with the site's folder, or with null.
export async function takeSuggestion() {
  const { lesson, home, suggestion } = structuredClone(doc.state);
  const saving = { ...home, lesson: toServer(lesson), ...columnChanges(lesson, home) };
  // Undo can bring back a suggestion that has been taken. Its files are then saved over.
  const { version } = doc.file(pathOf(home));
  const again = { ...saving, version, examples_file: home.examplesFile };
  const saved = version
    ? await saveOrAsk((replace) => post("teach/save", { ...again, replace }))
    : await post(`suggestions/${suggestion.id}/take`, { saving });
  if (!saved) return null;
  doc.change((state) => {
    if (state.suggestion?.id !== suggestion.id) return;
    Object.assign(state, { suggestion: null, showsExamples: true });
    state.lesson.root = lessons.ticked(state.lesson.root);
  });
  noteSaved(saved.version, lesson, home);
  return home.site;
}

// Resolves with what was saved, or with null.
export function askToSave() {
  const { lesson, home } = structuredClone(doc.state);
  const atoms = topColumns(lesson).filter(({ kind }) => kind === "atom");
  const boxes = new Map(atoms.map(({ name, isKey }) => [name, Boolean(isKey)]));
  const site = home.site ?? siteNameOf(lesson.sheets[0].page.url);
  const fields = [
    field(
      "Site",
      { name: "site", value: site, required: true, readonly: Boolean(home.service) },
      "Its folder in patterns/.",
    ),
    field("Pattern", { name: "name", value: home.name || "items", required: true }),
    boxes.size > 0 &&
      h(
        "fieldset",
        h("legend", "Columns that identify an object"),
        [...boxes].map(([name, checked]) => checkbox(name, { name: "key", value: name, checked })),
        h(
          "small",
          "With these, a new price shows as a change, not as another object.",
          atoms.some(({ name }) => /[\s,]/.test(name)) && " A space in such a name becomes _.",
        ),
      ),
  ];
  const submit = async (form) => {
    const place = { site: form.get("site").trim(), name: form.get("name").trim() };
    const isOwn = pathOf(place) === pathOf(home);
    const keyed = structuredClone(lesson);
    for (const { name } of topColumns(lesson))
      lessons.setIsKey(keyed.root, name, form.getAll("key").includes(name));
    const changes = columnChanges(keyed, isOwn || home.service ? home : {});
    const request = {
      ...place,
      ...changes,
      lesson: toServer(keyed),
      with_script: !home.service,
      examples_file: isOwn ? home.examplesFile : "",
      version: isOwn ? doc.file(pathOf(home)).version : "",
    };
    const saved = await saveOrAsk((replace) => post("teach/save", { ...request, replace }));
    if (!saved) return null;
    doc.change((state) => {
      state.lesson = keyed;
      state.home = { ...place, examplesFile: saved.examplesFile, otherKey: home.otherKey };
    });
    noteSaved(saved.version);
    const { service, replacing } = home;
    const use = {
      service,
      replacing,
      is_rendered: lesson.sheets.some(({ page }) => page.isRendered),
      ...changes,
    };
    return { ...place, ...saved, use: { ...use, pattern: saved.pattern } };
  };
  return ask(
    "Save the pattern",
    fields,
    home.service ? "Save and add to the script" : "Save",
    submit,
  );
}
