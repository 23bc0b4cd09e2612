// Pairs of offers: those whose match is doubtful, and those that the user has decided on.
import { button, empty, externalLink } from "../shared/controls.js";
import { h } from "../shared/dom.js";
import { evidence, price, shopOf } from "./product.js";

const keysOf = ({ offers }) => [offers.map((each) => each._offer)];
const heading = (title, hint) => h("div", h("header.title", h("h1", title)), h("p.hint", hint));

function card({ offers }, setup, ...footer) {
  const side = (offer) =>
    h(
      "div",
      h("p.hint", shopOf(offer, setup)),
      h("strong", externalLink(offer.link, offer.name)),
      h("p", price(offer)),
    );
  return h(".card.pair", offers.map(side), h("footer", footer));
}

// A card stays where it is once it is answered, so a second click cannot land on the next pair.
export function doubtful({ doubts, doubtCount }, decisions, setup, decide) {
  const nameOf = (pair) => String(keysOf(pair)[0].toSorted());
  const said = new Map(decisions.map((each) => [nameOf(each), each.same]));
  if (!doubts.length)
    return empty(
      "check",
      "No match is doubtful",
      "Matches on weak evidence wait here for your word, which is kept for later runs.",
    );
  const question = (doubt, index) => {
    const answer = (label, same) =>
      button(label, () => said.get(nameOf(doubt)) === same || decide(keysOf(doubt), same), {
        icon: same ? "check" : "close",
        key: `${label} ${index}`,
        "aria-pressed": said.get(nameOf(doubt)) === same,
      });
    const answers = [answer("Same", true), answer("Not the same", false)];
    return card(doubt, setup, h("span.hint", evidence(doubt)), answers);
  };
  const scope =
    doubtCount > doubts.length
      ? `The ${doubts.length} least likely of ${doubtCount}.`
      : "The least likely come first.";
  return [
    heading("Are these the same product?", `${scope} Your word is kept, and obeyed from now on.`),
    doubts.map(question),
  ];
}

export function decided({ decisions }, setup, forget) {
  if (!decisions.length)
    return empty(
      "undo",
      "Nothing is decided yet",
      "Each “Same” and “Not the same” is listed here, and can be taken back.",
    );
  const decision = (each, index) =>
    card(
      each,
      setup,
      h("span.hint", each.same ? "The same product" : "Not the same product"),
      button("Take back", () => forget(keysOf(each)), { icon: "undo", key: `forget ${index}` }),
    );
  return [heading("Your decisions", "The latest come first."), decisions.map(decision)];
}
