// Runs in every document before the page's own scripts. It lets the crawler ask whether the page
// is still at work, and find and fill the elements that a script chose in the page's markup.
(() => {
  const LONGEST_AWAITED_TIMER_MS = 3000;
  const LONGEST_AWAITED_CHAIN = 4; // a timer that sets itself again and again is a clock
  const TEXT_LENGTH = 200;

  const timers = new Set();
  let chain = 0;
  let lastChange = performance.now();

  const { setTimeout: set, clearTimeout: clear } = window;
  window.setTimeout = (handler, delay = 0, ...values) => {
    if (typeof handler !== "function") {
      const code = String(handler);
      handler = () => (0, eval)(code);
    }
    const depth = chain + 1;
    const id = set(() => {
      timers.delete(id);
      chain = depth;
      try {
        handler.apply(window, values);
      } finally {
        chain = 0;
      }
    }, delay);
    if (delay <= LONGEST_AWAITED_TIMER_MS && depth <= LONGEST_AWAITED_CHAIN) timers.add(id);
    return id;
  };
  window.clearTimeout = (id) => {
    timers.delete(id);
    clear(id);
  };

  const touch = () => (lastChange = performance.now());
  new MutationObserver(touch).observe(document, {
    subtree: true,
    childList: true,
    characterData: true,
  });

  function find({ likeness, ordinal, css }) {
    const ofTag = [...document.getElementsByTagName(likeness.tag)];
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
      activity: () => ({
        isBusy: timers.size > 0 || document.readyState !== "complete",
        quietSeconds: (performance.now() - lastChange) / 1000,
      }),
    },
  });
})();
