// Builds elements. Nothing is ever parsed as markup, so text from a site stays text.
const SVG = "http://www.w3.org/2000/svg";

// h("button.primary", { onclick }, "Save"). The attributes may be left out.
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = tag.startsWith("svg:")
    ? document.createElementNS(SVG, tag.slice(4))
    : document.createElement(tag || "div");
  if (classes.length) element.classList.add(...classes);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  element.append(...present(rest));
  for (const [name, value] of Object.entries(attributes)) {
    if (value === undefined || value === null) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style")
      for (const each of Object.entries(value)) element.style.setProperty(...each);
    else if (name === "value") Object.assign(element, { defaultValue: value, value });
    else if (name === "key") element.dataset.key = value;
    else if (name.startsWith("aria-")) element.setAttribute(name, value);
    else if (value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  return element;
}

const present = (children) => children.flat(Infinity).filter((each) => each || each === 0);

// If an element were replaced between the press and the release, its click would be lost.
let pressed = null;
const postponed = new Map();

addEventListener(
  "pointerdown",
  ({ target }) => (pressed = target.closest("button, a, [type=checkbox]")),
  true,
);
for (const type of ["pointerup", "pointercancel", "contextmenu", "blur"]) {
  addEventListener(type, () => {
    pressed = null;
    setTimeout(() => {
      for (const [container, children] of postponed) if (!pressed) fill(container, children);
    });
  });
}

// Replaces a container's content. What has a `key` keeps its focus, caret and scroll position.
export function fill(container, ...children) {
  if (container.contains(pressed)) return void postponed.set(container, children);
  postponed.delete(container);
  const focused = container.contains(document.activeElement) ? document.activeElement : null;
  const scrolled = [...container.querySelectorAll("[data-key]")]
    .filter((each) => each.scrollTop || each.scrollLeft)
    .map((each) => [each.dataset.key, each.scrollLeft, each.scrollTop]);
  const caret = [focused?.selectionStart, focused?.selectionEnd];
  container.replaceChildren(...present(children));
  for (const [key, ...position] of scrolled) keyed(container, key)?.scrollTo(...position);
  const successor =
    focused && (focused.isConnected ? focused : keyed(container, focused.dataset.key));
  successor?.focus({ preventScroll: true });
  if (Number.isInteger(caret[0])) successor?.setSelectionRange?.(...caret);
}

export const keyed = (container, key) => container.querySelector(`[data-key="${CSS.escape(key)}"]`);
