// What a click on the page does: it submits a filled form, or offers the steps that it may mean.
import { post } from "../shared/api.js";
import { field } from "../shared/controls.js";
import { h } from "../shared/dom.js";
import { menu } from "../shared/overlays.js";
import { clipped } from "../shared/words.js";
import { entriesFor, isSubmitter } from "./forms.js";
import { moving, shownPage, step } from "./walk.js";

const GROUPS_OFFERED = 3;

export async function offerSteps(copy, { node: pointed, box }) {
  if (moving.isBusy) return;
  const { node, label, groups } = await post("navigate/inspect", {
    page: shownPage().id,
    node: pointed,
  });
  const target = copy.elements[node];
  const entries = entriesFor(copy, target);
  if (isSubmitter(target) && entries.length) return step({ action: "one", node, entries });
  const outline = (nodes) => () => copy.mark(nodes.map((each) => ({ node: each, colour: 0 })));
  const column = field("Keep each link’s text as the column", {
    placeholder: "Optional, such as Category",
    pattern: "\\p{L}[^$\\{\\}]*",
  });
  const named = () => column.querySelector("input").value;
  const all = ({ path, nodes }, index) => ({
    label: index ? `Or a group of ${nodes.length}` : `All ${nodes.length} like this`,
    hint: path,
    preview: outline(nodes),
    run: () => step({ action: "all", node, path, column: named() }),
  });
  const items = [
    h("p.menu-title", clipped(label, 70)),
    ...groups.slice(0, GROUPS_OFFERED).map(all),
    column,
    "-",
    {
      label: "Next page",
      hint: "Does the same there, until the last page",
      preview: outline([node]),
      run: () => step({ action: "next", node }),
    },
    {
      label: "Just this one",
      hint: "Goes where it leads",
      preview: outline([node]),
      run: () => step({ action: "one", node, entries, column: named() }),
    },
  ];
  menu(box, items, outline([]));
}
