import { h } from "../shared/dom.js";
export const element = h("section.screen.compare");
export function enter() {}
