// The server's routes. A refusal is thrown with the place, cause and cure that the library gave.
class Refusal extends Error {
  constructor({ at = "", line = null, cause, cure = "" }) {
    super(at ? `${at}: ${cause}` : cause);
    Object.assign(this, { at, line, cause, cure });
  }
}

export async function send(path, { query, body } = {}) {
  const isJson = body !== undefined && !(body instanceof Blob);
  const response = await fetch(`/api/${path}${query ? `?${new URLSearchParams(query)}` : ""}`, {
    method: body === undefined ? "GET" : "POST",
    headers: { "X-Desdl-UI": "1", ...(isJson && { "Content-Type": "application/json" }) },
    body: isJson ? JSON.stringify(body) : body,
  }).catch(() => {
    throw new Refusal({ cause: "the server does not answer", cure: "start desdl ui again" });
  });
  if (response.ok) return response;
  if (response.status === 400) throw new Refusal(await response.json());
  throw new Refusal({ cause: `the server failed (${response.status})`, cure: "see its terminal" });
}

// A whole number too long for JavaScript, such as an id, keeps its digits as text.
const exactly = (_, value, context) =>
  typeof value === "number" && !Number.isSafeInteger(value) && /^-?\d+$/.test(context?.source)
    ? context.source
    : value;
const read = async (response) => JSON.parse(await response.text(), exactly);

export const get = async (path, query) => read(await send(path, { query }));
export const post = async (path, body = {}, query) => read(await send(path, { body, query }));

// The state of a request that is made again and again, of which only the latest counts.
// `onChange` is called when one starts, and when the latest ends.
export class Task {
  value = null;
  error = null;
  isBusy = false;
  #turn = 0;

  constructor(onChange = () => {}) {
    this.onChange = onChange;
  }

  // Resolves with whether `work` succeeded, and is still the latest.
  async run(work) {
    const turn = ++this.#turn;
    this.isBusy = true;
    this.onChange();
    const outcome = await work().then(
      (value) => ({ value, error: null }),
      (error) => ({ error }),
    );
    if (turn !== this.#turn) return false;
    Object.assign(this, outcome, { isBusy: false });
    this.onChange();
    return !this.error;
  }

  reset() {
    this.#turn++;
    Object.assign(this, { value: null, error: null, isBusy: false });
  }
}

export function debounced(action, milliseconds = 300) {
  let timer;
  const cancel = () => clearTimeout(timer);
  const soon = () => {
    cancel();
    timer = setTimeout(action, milliseconds);
  };
  return Object.assign(soon, { cancel });
}
