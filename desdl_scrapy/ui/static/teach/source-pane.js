// What stands around the source page: the address bar, the pages' tabs, and the welcome.
import { post } from "../shared/api.js";
import { button, empty, iconButton } from "../shared/controls.js";
import { h } from "../shared/dom.js";
import { clipped, counted } from "../shared/words.js";
import { open, openAddress, reopen } from "./opening.js";

export function addressBar(beside) {
  const isFirst = !beside;
  const address = h("input.address", {
    key: "address",
    required: true,
    "aria-label": "Address of a page",
    placeholder: isFirst ? "https://shop.example/products" : "Add another page of the same kind",
    spellcheck: "false",
  });
  const onsubmit = (event) => {
    event.preventDefault();
    open(() => openAddress(address.value, beside));
  };
  const onchange = async ({ target }) => {
    for (const file of [...target.files])
      await open(() => post("pages/file", file, { name: file.name, beside: beside?.id ?? "" }));
  };
  const files = h("input", {
    type: "file",
    multiple: true,
    hidden: true,
    accept: ".html,.htm,.xhtml,.xml",
    onchange,
  });
  const submit = h(
    isFirst ? "button.button.primary" : "button.button",
    { key: "open" },
    isFirst ? "Open" : "Add",
  );
  return h(
    "form.bar",
    { onsubmit },
    address,
    submit,
    button("File…", () => files.click()),
    files,
  );
}

export function pageTabs(sheets, current, found, choose, close) {
  const tab = ({ page }, index) => {
    const count = found?.[page.id]?.count;
    return h(
      index === current ? ".page-tab.chosen" : ".page-tab",
      h(
        "button",
        {
          key: `page ${page.id}`,
          title: page.url,
          "aria-pressed": index === current,
          onclick: () => choose(index),
        },
        h("span.ordinal", index + 1),
        h("span.title", clipped(page.title, 60)),
        count !== undefined &&
          h(count ? "span.badge" : "span.badge.warn", { title: counted(count, "object") }, count),
      ),
      iconButton("close", `Close page ${index + 1}`, () => close(index)),
    );
  };
  return h(".page-tabs", { key: "pages", role: "group", "aria-label": "Pages" }, sheets.map(tab));
}

export function welcome(saved) {
  const choice = (each) =>
    button(`${each.site} / ${each.name}`, () => reopen(each), { look: "small" });
  return empty(
    "point",
    "Open a page to teach from",
    "Enter its address above, or choose a saved file. Then click the values that you want.",
    saved.length > 0 && h(".recent", h("h3", "Or go on with saved examples"), saved.map(choice)),
  );
}
