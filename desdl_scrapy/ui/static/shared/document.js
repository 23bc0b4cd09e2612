// All that one screen is working on, as plain data. It changes only through here, so every change
// can be undone, and the tab's own storage has it after a reload.
const STEPS_KEPT = 100;

export class ScreenDocument {
  state;
  #files = {}; // what each file held when it was opened or saved. Undo does not reach the disk.
  #past = []; // each step is { before, after, kind }, with its two states as JSON
  #future = [];
  #name;
  #storage;
  #listeners = [];

  constructor(name, blank, storage = globalThis.sessionStorage) {
    [this.#name, this.#storage] = [`desdl ${name} 1`, storage];
    const kept = JSON.parse(storage?.getItem(this.#name) ?? "null");
    this.state = kept?.state ?? blank;
    if (kept) [this.#files, this.#past, this.#future] = [kept.files, kept.past, kept.future];
  }

  // The listener is told why: "change", "typing", "adjust", "undo" or "redo".
  listen(listener) {
    this.#listeners.push(listener);
  }

  // Changes of one `kind` in a row, such as keystrokes, are undone together.
  change(mutate, kind) {
    const before = JSON.stringify(this.state);
    try {
      mutate(this.state);
    } catch (error) {
      this.state = JSON.parse(before);
      throw error;
    }
    const after = JSON.stringify(this.state);
    if (after !== before) {
      const last = this.#past.at(-1);
      if (kind && last?.kind === kind && !this.#future.length) last.after = after;
      else this.#past = [...this.#past, { before, after, kind }].slice(-STEPS_KEPT);
      this.#future = [];
    }
    this.#changed(kind ? "typing" : "change");
  }

  // For what completes the last step, such as a page that it has asked for. They are undone as one.
  amend(mutate) {
    mutate(this.state);
    const last = this.#past.at(-1);
    if (last) last.after = JSON.stringify(this.state);
    this.#changed("change");
  }

  // For where the user is looking, such as the page that is shown, which is no step to undo.
  adjust(mutate) {
    mutate(this.state);
    this.#changed("adjust");
  }

  get canUndo() {
    return this.#past.length > 0;
  }

  get canRedo() {
    return this.#future.length > 0;
  }

  undo() {
    this.#move(this.#past, this.#future, "before", "undo");
  }

  redo() {
    this.#move(this.#future, this.#past, "after", "redo");
  }

  // { content, version }. The server asks before it saves over another version.
  file(path) {
    return this.#files[path] ?? {};
  }

  noteFile(path, facts) {
    this.#files[path] = facts;
    this.#changed("adjust");
  }

  #move(from, to, side, why) {
    if (!from.length) return;
    to.push(from.pop());
    this.state = JSON.parse(to.at(-1)[side]);
    this.#changed(why);
  }

  #changed(why) {
    this.#store(STEPS_KEPT);
    for (const listener of this.#listeners) listener(why);
  }

  // Where the storage is full, the oldest steps make room for the state.
  #store(steps) {
    const [past, future] = [this.#past, this.#future].map((all) =>
      steps ? all.slice(-steps) : [],
    );
    const whole = { state: this.state, files: this.#files, past, future };
    try {
      this.#storage?.setItem(this.#name, JSON.stringify(whole));
    } catch {
      if (steps) this.#store(Math.floor(steps / 4));
      else this.#storage.removeItem(this.#name);
    }
  }
}
