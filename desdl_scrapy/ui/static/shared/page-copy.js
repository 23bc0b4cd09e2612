// A source page's inert copy, built node by node in a frame that can run no script.
// Elements are known by their numbers in the server's tree.
import { COLOURS } from "./colours.js";

const NAMESPACES = {
  html: "http://www.w3.org/1999/xhtml",
  svg: "http://www.w3.org/2000/svg",
  mathml: "http://www.w3.org/1998/Math/MathML",
};
const CONTROLS = "input, select, textarea, button";
// A form's controls can hide its properties, so this method is taken from the prototype.
const { appendChild } = Node.prototype;

const STYLE = `
  * { user-select: text !important; -webkit-user-drag: none !important; }
  :root { outline: none !important; }
  body, body *:not(input, textarea) { cursor: default !important; }
  ${COLOURS.map(
    (colour, index) => `
    ::highlight(found-${index}) { background-color: ${colour}30; }
    ::highlight(taught-${index}) { background-color: ${colour}40; text-decoration: underline 2px ${colour}; }
    [data-desdl-mark="${index}"] { outline: 1.5px dashed ${colour} !important; outline-offset: 1px !important; }`,
  ).join("")}
  :root [data-desdl-cursor] { outline: 2px solid #0f766e !important; outline-offset: 1px !important; }`;

export class PageCopy {
  elements = [];
  parents = [];
  #numbers = new Map();
  #outlined = [];

  constructor(frame, { base, nodes }, hasLiveControls) {
    this.window = frame.contentWindow;
    const page = (this.document = frame.contentDocument);
    if (base) page.head.append(Object.assign(page.createElement("base"), { href: base }));
    const ours = [
      ...page.head.children,
      Object.assign(page.createElement("style"), { textContent: STYLE }),
    ];
    for (const [parent, content, namespace, attributes, number] of nodes) {
      const node = namespace
        ? create(page, content, namespace, attributes)
        : page.createTextNode(content);
      if (namespace) {
        this.elements[number] = node;
        this.parents[number] = parent;
        this.#numbers.set(node, number);
      }
      if (parent >= 0) appendChild.call(this.elements[parent], node);
    }
    const root = this.elements[0] ?? page.createElement("html");
    (root.querySelector("head") ?? root).prepend(...ours);
    for (const each of root.querySelectorAll(`a, area, summary, [tabindex], ${CONTROLS}`)) {
      if (!(hasLiveControls && each.matches(CONTROLS))) each.tabIndex = -1;
    }
    root.tabIndex = 0;
    page.replaceChild(root, page.documentElement);
  }

  numberOf(node) {
    return this.#numbers.get(node) ?? this.#numbers.get(node?.parentNode);
  }

  // The element and those around it, nearest first.
  lineOf(number) {
    const line = [];
    for (let each = number; each >= 0; each = this.parents[each]) line.push(each);
    return line;
  }

  // A mark is { node, colour, text, isTaught }. Without `text` the whole element is outlined.
  mark(marks) {
    for (const element of this.#outlined.splice(0)) element.removeAttribute("data-desdl-mark");
    const highlights = new Map();
    for (const { node, colour, text, isTaught } of marks) {
      const element = this.elements[node];
      const range = text && element && this.#rangeOf(element, text);
      const index = colour % COLOURS.length;
      if (range) {
        const name = `${isTaught ? "taught" : "found"}-${index}`;
        if (!highlights.has(name)) highlights.set(name, new this.window.Highlight());
        highlights.get(name).add(range);
      } else if (element) {
        element.setAttribute("data-desdl-mark", index);
        this.#outlined.push(element);
      }
    }
    this.window.CSS.highlights.clear();
    for (const entry of highlights) this.window.CSS.highlights.set(...entry);
  }

  // Scrolls to the first of these elements, unless it is in sight.
  reveal(nodes) {
    const first = nodes.map((node) => this.elements[node]).find((each) => each?.checkVisibility());
    const box = first?.getBoundingClientRect();
    if (box && (box.top < 0 || box.bottom > this.window.innerHeight))
      this.window.scrollBy(0, box.top - this.window.innerHeight / 2);
  }

  // The elements that the arrow keys stop at: those with text of their own, images and controls.
  stops() {
    const hasText = (element) => [...element.childNodes].some((each) => each.data?.trim());
    return this.elements.filter(
      (each) =>
        each.localName !== "form" &&
        (each.matches(`img, ${CONTROLS}`) || hasText(each)) &&
        each.checkVisibility(),
    );
  }

  // White space is passed over, as the server has collapsed it.
  #rangeOf(element, text) {
    const walker = this.document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    const places = [];
    let letters = "";
    while (walker.nextNode()) {
      for (const { 0: letter, index } of walker.currentNode.data.matchAll(/\S/g)) {
        letters += letter;
        places.push([walker.currentNode, index]);
      }
    }
    const wanted = text.replace(/\s/g, "");
    const start = letters.indexOf(wanted);
    if (start < 0 || !wanted) return null;
    const range = this.document.createRange();
    const [last, offset] = places[start + wanted.length - 1];
    range.setStart(...places[start]);
    range.setEnd(last, offset + 1);
    return range;
  }
}

// The HTML parser accepts tag and attribute names that the DOM's methods throw on.
function create(page, tag, namespace, attributes) {
  const element = page.createElementNS(
    NAMESPACES[namespace] ?? null,
    /^[a-z][\w.-]*$/i.test(tag) ? tag : "span",
  );
  for (const [name, value] of Object.entries(attributes)) {
    if (/^(xlink:)?[a-z_][\w.-]*$/i.test(name))
      element.setAttribute(name.replace("xlink:", ""), value);
  }
  return element;
}
