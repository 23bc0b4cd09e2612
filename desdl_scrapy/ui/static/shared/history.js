// Undo and redo, by whole copies of a small state.
import { iconButton } from "./dom.js";

const STEPS_KEPT = 200;

export class History {
  #past = [];
  #future = [];
  #lastKind;
  #read;
  #restore;

  constructor(read, restore) {
    this.#read = read;
    this.#restore = restore;
  }

  // Call before a change. Changes of one `kind` in a row, such as keystrokes, are undone together.
  record(kind) {
    if (!kind || kind !== this.#lastKind) this.#past.push(structuredClone(this.#read()));
    this.#past = this.#past.slice(-STEPS_KEPT);
    this.#future = [];
    this.#lastKind = kind;
  }

  clear() {
    [this.#past, this.#future, this.#lastKind] = [[], [], undefined];
  }

  buttons() {
    return [
      iconButton("undo", "Undo", () => this.#move(this.#past, this.#future), {
        disabled: !this.#past.length,
      }),
      iconButton("redo", "Redo", () => this.#move(this.#future, this.#past), {
        disabled: !this.#future.length,
      }),
    ];
  }

  handleKey(event) {
    if (!(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "z") return;
    event.preventDefault();
    if (event.shiftKey) this.#move(this.#future, this.#past);
    else this.#move(this.#past, this.#future);
  }

  #move(from, to) {
    if (!from.length) return;
    to.push(this.#read());
    this.#lastKind = undefined;
    this.#restore(from.pop());
  }
}
