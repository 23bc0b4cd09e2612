// Shows a source page, and reports what is pointed at, by mouse or by keyboard.
import { get } from "./api.js";
import { h } from "./dom.js";
import { PageCopy } from "./page-copy.js";

const SMALLEST_SCALE = 0.62;
const TYPING_MILLISECONDS = 900;
const FIELDS = "textarea, select, option, input:not([type=submit], [type=image], [type=button])";

export class SourceView {
  copy = null;
  #frames = h(".frames");
  #pageId = null;
  #cursor = null;
  #scale = 1;
  #typed = { text: "", time: 0 };
  #options;

  element = h(
    ".source",
    this.#frames,
    h(
      "p.keys",
      h("kbd", "↑"),
      h("kbd", "↓"),
      "move",
      h("kbd", "←"),
      "widen",
      h("kbd", "Enter"),
      "pick",
      h("kbd", "a–z"),
      "find text",
    ),
  );

  // `onPoint` gets { node, piece, isSelection, box }.
  constructor(options) {
    this.#options = options;
    new ResizeObserver(() => this.#fit()).observe(this.#frames);
  }

  async show(page) {
    if (this.#pageId === (page?.id ?? null)) return;
    this.#pageId = page?.id ?? null;
    this.copy = this.#cursor = null;
    this.#frames.replaceChildren();
    if (!page) return;
    const frame = h("iframe", {
      title: "Source page",
      sandbox: "allow-same-origin",
      src: `/frame/${page.id}`,
    });
    const loaded = new Promise((resolve) =>
      frame.addEventListener("load", resolve, { once: true }),
    );
    this.#frames.append(frame);
    const [tree] = await Promise.all([get(`pages/${page.id}`), loaded]).catch((error) => {
      frame.remove();
      this.#pageId = null;
      throw error;
    });
    if (!frame.isConnected) return;
    this.copy = new PageCopy(frame, tree, this.#options.hasLiveControls);
    this.#listen(this.copy.document);
    this.#fit();
    this.#options.onShown?.();
  }

  focus() {
    this.copy?.document.documentElement.focus({ preventScroll: true });
  }

  point(element, piece = "", isSelection = false) {
    const node = this.copy.numberOf(element);
    if (node === undefined) return;
    const [outer, inner] = [this.#frames, this.copy.elements[node]].map((each) =>
      each.getBoundingClientRect(),
    );
    const box = {
      right: Math.min(outer.right, outer.left + inner.right * this.#scale),
      top: outer.top + Math.max(0, inner.top * this.#scale),
    };
    this.#options.onPoint({ node, piece, isSelection, box });
  }

  #listen(page) {
    const on = (type, listener) => page.addEventListener(type, listener, true);
    on("pointerover", (event) => this.#moveCursor(event.target));
    on("pointerleave", (event) => event.target === page.documentElement && this.#moveCursor(null));
    on("pointerdown", () => this.element.classList.remove("by-keyboard"));
    on("keyup", () => this.element.classList.add("by-keyboard"));
    on("click", (event) => this.#click(event));
    on("keydown", (event) => this.#press(event));
    on("load", (event) => event.target.localName === "link" && this.#fit());
    for (const type of ["auxclick", "dragstart", "submit"])
      on(type, (event) => event.preventDefault());
    page.defaultView.addEventListener("blur", () => this.element.classList.remove("by-keyboard"));
  }

  #click(event) {
    const { target } = event;
    if (this.#options.hasLiveControls && target.closest(`label, summary, ${FIELDS}`)) return;
    if (!target.closest("summary")) event.preventDefault();
    const page = this.copy.document;
    const selection = page.getSelection();
    if (event.detail > 1) return selection.removeAllRanges(); // a double click is one click
    if (!this.#options.hasLiveControls && selection.toString().trim()) {
      const range = selection.getRangeAt(0);
      this.point(range.commonAncestorContainer, range.toString(), true);
      selection.removeAllRanges();
      return;
    }
    const under = page.caretPositionFromPoint?.(event.clientX, event.clientY)?.offsetNode;
    const isOwnText = under?.parentNode === target && under.data && covers(under, event);
    this.point(target, isOwnText ? under.data : "");
  }

  #press(event) {
    const { key, target } = event;
    if (this.#options.hasLiveControls && target.matches(`${FIELDS}, button, input`)) {
      if (key !== "Enter" || !target.form || !target.matches(`input:is(${FIELDS})`)) return;
      const buttons = [...this.copy.document.querySelectorAll("button, input")];
      this.point(
        buttons.find((each) => each.form === target.form && /submit|image/.test(each.type)) ??
          target.form,
      );
    } else if (event.ctrlKey || event.metaKey || event.altKey)
      return this.#options.onShortcut?.(event);
    else if (key === "ArrowDown" || key === "ArrowUp") this.#seek(key === "ArrowDown" ? 1 : -1);
    else if (key === "ArrowLeft") this.#moveCursor(this.#cursor?.parentElement ?? this.#cursor);
    else if (key === "Enter" && this.#cursor) this.#activate(this.#cursor);
    else if (key.length === 1) this.#find(key, event.timeStamp);
    else return;
    event.preventDefault();
  }

  #activate(element) {
    if (this.#options.hasLiveControls && element.matches(FIELDS)) return element.focus();
    const own = [...element.childNodes].filter((each) => each.data?.trim());
    this.point(element, (own.find((each) => this.#hasTyped(each)) ?? own[0])?.data);
  }

  #hasTyped(node) {
    return node.data?.toLowerCase().includes(this.#typed.text);
  }

  #find(letter, time) {
    const isNew = time - this.#typed.time > TYPING_MILLISECONDS;
    this.#typed = { text: (isNew ? "" : this.#typed.text) + letter.toLowerCase(), time };
    const fits = (element) => [...element.childNodes].some((each) => this.#hasTyped(each));
    if (isNew || !this.#cursor || !fits(this.#cursor)) this.#seek(1, fits);
  }

  #seek(direction, fits = () => true) {
    const stops = this.copy.stops().filter(fits);
    if (direction < 0) stops.reverse();
    const here = this.copy.numberOf(this.#cursor) ?? -1;
    const next =
      stops.find((each) => direction * (this.copy.numberOf(each) - here) > 0) ?? stops[0];
    if (next) this.#moveCursor(next);
    next?.scrollIntoView({ block: "nearest" });
  }

  #moveCursor(element) {
    this.#cursor?.removeAttribute("data-desdl-cursor");
    this.#cursor = element?.matches("html, body") ? null : element;
    this.#cursor?.setAttribute("data-desdl-cursor", "");
  }

  // A page of fixed width is shrunk to the pane, as long as it stays legible.
  #fit() {
    if (!this.copy || !this.#frames.clientWidth) return;
    this.#frames.style.setProperty("--scale", 1);
    const root = this.copy.document.scrollingElement ?? this.copy.document.documentElement;
    this.#scale = Math.max(SMALLEST_SCALE, Math.min(1, root.clientWidth / root.scrollWidth || 1));
    this.#frames.style.setProperty("--scale", this.#scale);
  }
}

function covers(text, { clientX: x, clientY: y }) {
  const range = text.ownerDocument.createRange();
  range.selectNodeContents(text);
  return [...range.getClientRects()].some(
    (box) => x >= box.left && x <= box.right && y >= box.top && y <= box.bottom,
  );
}
