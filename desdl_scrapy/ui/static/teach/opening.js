// How work comes to Teach: as a suggestion, from a walk, from saved examples, or page by page.
import { get, post, Task } from "../shared/api.js";
import { warn } from "../shared/overlays.js";
import * as lessons from "./lesson.js";
import { markKey, noteSaved } from "./saving.js";
import { fromServer } from "./server-form.js";
import { change, doc, hasUnsavedWork, replace } from "./state.js";

export const opening = new Task();

export const openAddress = (url, beside, render = beside?.isRendered || null) =>
  post("pages", { url, beside: beside?.id, render });

export function begin(parts) {
  if (hasUnsavedWork()) warn("The examples that were here are not saved. Undo brings them back.");
  opening.reset();
  replace(parts);
}

export function suggest({
  id,
  name,
  lesson: given,
  key,
  route,
  size,
  doubts,
  samples,
  isRendered,
}) {
  const lesson = fromServer(given);
  const otherKey = markKey(lesson, key);
  const home = { site: name, name: "objects", examplesFile: "examples.json", otherKey };
  const suggestion = { id, route, size, doubts };
  begin({ lesson, home, suggestion, showsExamples: false, isLearning: true });
  noteSaved("");
  return addSamples(samples, lesson.sheets[0].page, isRendered);
}

// A page that a pattern reads already is shown with that pattern's examples, if they are `saved`.
export async function teachStop({ site, service, pattern, key = [], pages, samples }, saved) {
  const file = saved.find((each) => each.site === site && `${each.name}.oep.json` === pattern);
  if (file) return reopen(file, { service, replacing: pattern }, key, pages);
  const lesson = { ...lessons.newLesson(), sheets: pages.map(lessons.newSheet) };
  begin({ lesson, home: { site, name: service.toLowerCase(), service, replacing: pattern } });
  return addSamples(samples, pages[0], pages[0].isRendered);
}

async function addSamples(urls, beside, isRendered) {
  const { id } = doc.state.lesson.root;
  const known = doc.state.lesson.sheets.map(({ page }) => page.url);
  const wanted = urls.filter((url) => !known.includes(url));
  const pages = [];
  for (const url of wanted)
    pages.push(await openAddress(url, beside, isRendered).catch(() => null));
  if (doc.state.lesson.root.id !== id || !pages.some(Boolean)) return;
  doc.amend((state) => state.lesson.sheets.push(...pages.filter(Boolean).map(lessons.newSheet)));
}

export async function open(fetchPage, replacing) {
  if (!(await opening.run(fetchPage))) return;
  const another = lessons.newSheet(opening.value);
  change((state) => {
    if (replacing) state.lesson.sheets[state.current] = another;
    else state.current = state.lesson.sheets.push(another) - 1;
  });
}

export async function reopen(file, use = {}, key = null, pages = []) {
  if (
    !(await opening.run(() => get("teach/examples", { site: file.site, file: file.examplesFile })))
  )
    return;
  const { value: opened } = opening;
  const lesson = fromServer(opened);
  const home = { ...file, ...use, otherKey: markKey(lesson, key ?? opened.key) };
  const urls = lesson.sheets.map(({ page }) => page.url);
  lesson.sheets.push(...pages.filter(({ url }) => !urls.includes(url)).map(lessons.newSheet));
  begin({ lesson, home, isLearning: true });
  noteSaved(opened.version);
}
