// The bars above the page: the address to start at and, during a walk, its trail.
import { button, checkbox, icon, iconButton } from "../shared/controls.js";
import { h } from "../shared/dom.js";
import { begin, goBackTo, showAgain, shownPage, teach, walk, walkAgain } from "./walk.js";

export function addressBar() {
  const address = h("input.address", {
    required: true,
    "aria-label": "Address of the first page",
    placeholder: "https://shop.example/",
    spellcheck: "false",
  });
  const site = h("input.site-name", {
    "aria-label": "Name of the site",
    placeholder: "Name (optional)",
  });
  const scripts = checkbox("Run scripts", {});
  const onsubmit = (event) => {
    event.preventDefault();
    begin(address.value, site.value.trim(), scripts.firstChild.checked || null);
  };
  return h("form.bar", { onsubmit }, address, site, scripts, h("button.button.primary", "Start"));
}

// `redraw` puts the tick of Run scripts right, if the page could not be shown in the other way.
export function trailBar(redraw) {
  const crumb = ({ service, pages }, index) => [
    index > 0 && icon("forward"),
    h(
      "button.crumb",
      {
        key: `stop ${index}`,
        title: pages[0].url,
        "aria-current": index === walk.current,
        onclick: () => goBackTo(index),
      },
      service,
    ),
  ];
  const page = shownPage();
  return [
    h(
      ".bar",
      iconButton("again", "Open the first page afresh", walkAgain),
      h("nav.trail", { "aria-label": "Pages so far" }, walk.trail.map(crumb)),
      button("Teach this page", teach, { icon: "table", disabled: !page }),
    ),
    page &&
      h(
        ".page-strip",
        h("span.location", page.url),
        checkbox("Run scripts", {
          key: "scripts",
          checked: page.isRendered,
          onchange: ({ target }) => showAgain("show", { render: target.checked }).then(redraw),
        }),
        button("Wait for more", () => showAgain("wait"), {
          look: "quiet.small",
          title: "For a list that comes late",
        }),
        button("Scroll for more", () => showAgain("scroll"), {
          look: "quiet.small",
          title: "For a list that grows as it is scrolled",
        }),
      ),
  ];
}
