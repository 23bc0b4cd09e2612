// The way that a run will take through a suggested site, and what is unsure about it.
import { capitalised, h, notice } from "../shared/dom.js";

export const routeCard = ({ route, size, doubts }) =>
  h(
    ".route",
    h("h3", "The route", h("small", size)),
    h(
      "ol",
      route.map((step) => h("li", capitalised(step))),
    ),
    doubts.length > 0 &&
      notice(
        "warn",
        doubts.map((each) => h("p", capitalised(each))),
      ),
  );
