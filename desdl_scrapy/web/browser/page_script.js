// Runs in every document before the page's own scripts. It lets the crawler ask whether the page
// is still at work, and find and fill the elements that a script chose in the page's markup.
(() => {
  const LONGEST_AWAITED_TIMER_MS = 3000;
  const LONGEST_AWAITED_CHAIN = 4; // a timer that sets itself again and again is a clock
  const LONGEST_DELAYED_CLICK_MS = 9000;
  const TEXT_LENGTH = 200;

  const timers = new Set();
  // While a click has changed nothing, even its slow and repeating timers are awaited.
  const timersOfClick = new Set();
  let isClickPending = false;
  let running = null; // the timer whose handler this is
  let lastChange = performance.now();

  function watched(start, repeats) {
    return (handler, delay = 0, ...values) => {
      const timer = {
        repeats,
        depth: (running?.depth ?? 0) + 1,
        isOfClick: isClickPending && (running?.isOfClick ?? true),
      };
      const id = start(() => {
        if (!repeats) forget(id);
        running = timer;
        try {
          typeof handler === "function" ? handler.apply(window, values) : (0, eval)(String(handler));
        } finally {
          running = null;
        }
      }, delay);
      const isSoon = !(delay > LONGEST_AWAITED_TIMER_MS) && timer.depth <= LONGEST_AWAITED_CHAIN;
      if (isSoon && !repeats && !running?.repeats) timers.add(id);
      if (timer.isOfClick && !(delay > LONGEST_DELAYED_CLICK_MS)) timersOfClick.add(id);
      return id;
    };
  }

  function forget(id) {
    timers.delete(id);
    timersOfClick.delete(id);
  }

  const clear = window.clearTimeout;
  window.setTimeout = watched(window.setTimeout, false);
  window.setInterval = watched(window.setInterval, true);
  window.clearTimeout = window.clearInterval = (id) => {
    forget(id);
    clear(id);
  };

  let reads = 0;
  function countCalls(owner, name) {
    const read = owner[name];
    owner[name] = function (...values) {
      reads += 1;
      return read.apply(this, values).finally(() => (reads -= 1));
    };
  }
  for (const name of ["text", "json", "arrayBuffer", "blob"]) countCalls(Response.prototype, name);
  countCalls(ReadableStreamDefaultReader.prototype, "read");

  new MutationObserver(() => {
    lastChange = performance.now();
    isClickPending = false;
  }).observe(document, { subtree: true, childList: true, characterData: true });

  // A link that downloads is made an ordinary one, or the browser would fetch it and not show it.
  function makeOrdinary(link) {
    if (link.download !== undefined && /^https?:/.test(link.href)) link.removeAttribute("download");
  }
  addEventListener("click", (event) => event.composedPath().forEach(makeOrdinary), true);
  // A link that a script makes and clicks is in no document, so its event reaches no window.
  for (const name of ["click", "dispatchEvent"]) {
    const call = HTMLAnchorElement.prototype[name];
    HTMLAnchorElement.prototype[name] = function (...values) {
      makeOrdinary(this);
      return call.apply(this, values);
    };
  }

  function touch(element) {
    lastChange = performance.now();
    isClickPending = true;
    timersOfClick.clear();
    // As over HTTP, what is required or out of range is for the site to say.
    const control = element?.closest("button, input");
    const form = element instanceof HTMLFormElement ? element : control?.form;
    if (form?.matches(":invalid:not([novalidate])")) form.setAttribute("novalidate", "");
  }

  const stored = () =>
    Object.entries({ local: localStorage, session: sessionStorage }).flatMap(([area, storage]) =>
      Object.entries(storage).map((item) => [area, ...item]),
    );

  // The run's tabs stand for one tab of a person's, so its session storage passes between them.
  function restore(itemsByOrigin) {
    const items = itemsByOrigin[origin];
    if (items && !sessionStorage.length) {
      for (const { name, value } of items) sessionStorage.setItem(name, value);
    }
  }

  function shadowRootsIn(root) {
    const own = [...root.querySelectorAll("*")].map((each) => each.shadowRoot).filter(Boolean);
    return own.flatMap((each) => [each, ...shadowRootsIn(each)]);
  }

  // The document with its open shadow roots written as templates, or null if it has none.
  function withShadowRoots() {
    const shadowRoots = shadowRootsIn(document);
    if (!shadowRoots.length) return null;
    const root = document.documentElement;
    const start = root.cloneNode().outerHTML.replace(/<\/html>$/, "");
    const doctype = document.doctype ? new XMLSerializer().serializeToString(document.doctype) : "";
    return `${doctype}${start}${root.getHTML({ shadowRoots })}</html>`;
  }

  // The element, or else the nearest one around it that has more than it shows, or the window's.
  function scroller(css) {
    let element = document.querySelector(css);
    const scrolls = (each) =>
      each.scrollHeight > each.clientHeight && /auto|scroll/.test(getComputedStyle(each).overflowY);
    if (!element) return null;
    while (element && !scrolls(element)) element = element.parentElement;
    const isWindow = [null, document.documentElement].includes(element);
    return isWindow || (element === document.body && !canScroll(element))
      ? document.scrollingElement
      : element;
  }

  // A body usually hands its overflow to the window, and then does not move itself.
  function canScroll(element) {
    if (element.scrollTop) return true;
    element.scrollTo({ top: 1, behavior: "instant" });
    return element.scrollTop > 0;
  }

  function extent(css) {
    const element = scroller(css);
    return element && [Math.round(element.scrollTop), element.scrollHeight];
  }

  // By less than is in view, so that a list which drops its old rows shows each of them.
  async function scroll(css) {
    const element = scroller(css);
    lastChange = performance.now();
    element.scrollBy({ top: Math.min(element.clientHeight, innerHeight) * 0.9, behavior: "instant" });
    // At the end nothing moves, but a page may wait for one more turn of the wheel.
    const target = element === document.scrollingElement ? document : element;
    target.dispatchEvent(new Event("scroll", { bubbles: target === document }));
    await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
  }

  function find({ likeness, ordinal, css }) {
    const shadowed = shadowRootsIn(document).flatMap((root) => [...root.querySelectorAll("*")]);
    const ofTag = [
      ...document.getElementsByTagName(likeness.tag),
      ...shadowed.filter((element) => element.localName === likeness.tag),
    ];
    const hasText = (element) =>
      [...element.textContent.replace(/\s+/g, "")].slice(0, TEXT_LENGTH).join("") === likeness.text;
    const has = (element, attributes) =>
      attributes.every(([name, value]) => element.getAttribute(name) === value);
    const alike = ofTag.filter((element) => has(element, likeness.attributes) && hasText(element));
    const same = alike.filter((element) => element.attributes.length === likeness.attributes.length);
    if (same[ordinal] ?? alike[ordinal]) return same[ordinal] ?? alike[ordinal];
    // Scripts have restyled or reworded it.
    const lasting = likeness.attributes.filter(([name]) => !/^(class|style|aria-|value)/.test(name));
    const similar = ofTag.filter((element) => has(element, lasting));
    const placed = document.querySelector(css);
    if (similar.includes(placed) && hasText(placed)) return placed;
    const worded = similar.filter(hasText);
    if (worded.length === 1) return worded[0];
    if (lasting.length && similar.length === 1) return similar[0];
    return similar.includes(placed) ? placed : null;
  }

  function fill({ control, value, checked, selected }) {
    const element = find(control);
    if (!element) return false;
    if (checked !== null) {
      if (element.checked !== checked && (checked || element.type !== "radio")) element.click();
      return true;
    }
    if (selected !== null) {
      [...element.options].forEach((option, index) => (option.selected = selected.includes(index)));
    } else {
      // Frameworks shadow the property; its setter on the prototype is what typing uses.
      Object.getOwnPropertyDescriptor(Object.getPrototypeOf(element), "value").set.call(element, value);
    }
    for (const type of ["input", "change"]) element.dispatchEvent(new Event(type, { bubbles: true }));
    return true;
  }

  Object.defineProperty(window, "__desdl", {
    value: {
      find,
      fill,
      touch,
      stored,
      restore,
      extent,
      scroll,
      withShadowRoots,
      activity: () => ({
        isBusy:
          timers.size + reads > 0 ||
          (isClickPending && timersOfClick.size > 0) ||
          document.readyState !== "complete",
        quietSeconds: (performance.now() - lastChange) / 1000,
      }),
    },
  });
})();
