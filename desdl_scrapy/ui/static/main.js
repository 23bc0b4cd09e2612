// Shows the screen that the address names. Each screen has a document of its own.
import * as compare from "./compare/screen.js";
import * as navigate from "./navigate/screen.js";
import * as query from "./query/screen.js";
import * as runs from "./runs/screen.js";
import { dismissToast, showFailure } from "./shared/overlays.js";
import { takeErrand } from "./shared/router.js";
import { undoByKey } from "./shared/undo.js";
import * as start from "./start/screen.js";
import * as teach from "./teach/screen.js";

const screens = new Map(Object.entries({ start, navigate, teach, runs, query, compare }));

function show() {
  dismissToast();
  const named = location.hash.slice(1);
  const chosen = screens.has(named) ? named : "start";
  for (const [name, screen] of screens) {
    const link = document.querySelector(`nav a[href="#${name}"]`);
    screen.element.hidden = name !== chosen;
    link.ariaCurrent = name === chosen ? "page" : null;
    if (name === chosen) document.title = `${link.textContent} · desdl`;
  }
  screens.get(chosen).enter(takeErrand());
}

document.querySelector("main").append(...[...screens.values()].map((screen) => screen.element));
addEventListener("hashchange", show);
addEventListener("keydown", (event) => {
  const { doc } = [...screens.values()].find((screen) => !screen.element.hidden);
  undoByKey(doc, event);
});
addEventListener("unhandledrejection", (event) => showFailure(event.reason));
addEventListener("beforeunload", (event) => {
  if ([...screens.values()].some((screen) => screen.hasUnsavedWork?.())) event.preventDefault();
});
show();
