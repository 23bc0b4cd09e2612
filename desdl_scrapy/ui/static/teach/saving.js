// Asks where a lesson belongs, and saves its examples, pages and pattern there.
import { post } from "../shared/api.js";
import { h } from "../shared/dom.js";
import { ask, checkbox, field, saveOrAsk } from "../shared/overlays.js";
import { siteNameOf } from "../shared/params.js";
import { toServer } from "./lesson.js";

// `home` is { site, name, isSaved, onSaved }. Resolves with what was saved, or with null.
export function askToSave(lesson, home) {
  const columns = lesson.root.variants.flatMap((variant) => variant.columns);
  // A script's KEY is a list of words.
  const names = new Set(
    columns
      .filter(({ kind, name }) => kind === "atom" && !/[\s,]/.test(name))
      .map(({ name }) => name),
  );
  const site = home.site ?? siteNameOf(lesson.sheets[0].page.url);
  const content = [
    field(
      "Site",
      { name: "site", value: site, required: true, readonly: Boolean(home.onSaved) },
      "Its folder in patterns/.",
    ),
    field("Pattern", { name: "name", value: home.name || "items", required: true }),
    (home.onSaved || !home.isSaved) &&
      names.size > 0 &&
      h(
        "fieldset",
        h("legend", "Columns that identify an object"),
        [...names].map((name) => checkbox(name, { name: "key", value: name })),
        h("small", "With these, a new price shows as a change, not as another object."),
      ),
  ];
  return ask(
    "Save the pattern",
    content,
    home.onSaved ? "Save and add to the script" : "Save",
    async (form) => {
      const place = {
        site: form.get("site").trim(),
        name: form.get("name").trim(),
        key: form.getAll("key"),
      };
      const request = { ...place, lesson: toServer(lesson), with_script: !home.onSaved };
      const isOwn = Boolean(home.isSaved) && place.site === home.site && place.name === home.name;
      const saved = await saveOrAsk(
        (replace) =>
          post("teach/save", {
            ...request,
            replace,
            examples_file: isOwn ? home.examplesFile : "",
          }),
        isOwn,
      );
      return saved && { ...place, ...saved };
    },
  );
}
