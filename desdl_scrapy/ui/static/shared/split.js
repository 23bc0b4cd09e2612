// Two panes side by side, with an edge that can be dragged or moved by the arrow keys.
import { h } from "./dom.js";

export function split(left, right) {
  let share = 52;
  const resize = (wanted) => {
    share = Math.min(75, Math.max(25, wanted));
    panes.style.setProperty("--share", `${share}%`);
    edge.ariaValueNow = Math.round(share);
  };
  const edge = h(".edge", {
    role: "separator",
    tabindex: 0,
    "aria-label": "Width of the page",
    "aria-orientation": "vertical",
    onpointerdown: (event) => edge.setPointerCapture(event.pointerId),
    onpointermove: (event) =>
      edge.hasPointerCapture(event.pointerId) && resize((100 * event.clientX) / innerWidth),
    onkeydown: (event) => resize(share + ({ ArrowLeft: -4, ArrowRight: 4 }[event.key] ?? 0)),
  });
  const panes = h(".split", left, edge, right);
  resize(share);
  return panes;
}
