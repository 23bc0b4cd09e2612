// Menus, dialogs and passing messages.
import { busy, button, failure, notice } from "./controls.js";
import { fill, h } from "./dom.js";

const TOAST_MILLISECONDS = 5000;
const MARGIN = 8;

// An item is { label, hint, run, checked, preview }, an element, or "-" for a line.
export function menu(anchor, items, closed = () => {}) {
  const box = anchor.getBoundingClientRect?.() ?? anchor;
  const opener = document.activeElement;
  const list = h(".menu", { popover: "auto", role: "menu" }, items.filter(Boolean).map(entry));

  function close() {
    if (!list.isConnected) return;
    removeEventListener("blur", close);
    const hadFocus = list.contains(document.activeElement);
    list.remove();
    if (hadFocus) opener?.focus({ preventScroll: true });
    closed();
  }

  function entry(item) {
    if (item === "-") return h("hr");
    if (item instanceof Node) return item;
    const attributes = {
      role: item.checked === undefined ? "menuitem" : "menuitemcheckbox",
      "aria-checked": item.checked,
      onfocus: () => item.preview?.(),
      // A mouse that drifts over the menu must not take the keys from a field.
      onpointermove: (event) => list.querySelector("input:focus") || event.currentTarget.focus(),
      onclick: () => {
        close();
        item.run();
      },
    };
    return h("button", attributes, h("span", item.label), item.hint && h("small", item.hint));
  }

  list.addEventListener("toggle", (event) => event.newState === "closed" && close());
  list.addEventListener("keydown", (event) => {
    const stops = [...list.querySelectorAll("button, input")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) stops.at((stops.indexOf(document.activeElement) + step) % stops.length).focus();
    if (event.key === "Escape") close();
    if (step || event.key === "Escape") event.preventDefault();
  });
  addEventListener("blur", close); // a click in the source page's frame is not seen here
  document.body.append(list);
  list.showPopover();
  const fitsBelow = box.bottom + list.offsetHeight + MARGIN < innerHeight;
  // Beside something on a page, so that the others like it stay in sight.
  const [left, top] =
    anchor instanceof Element
      ? [box.left, fitsBelow ? box.bottom + 4 : box.top - list.offsetHeight - 4]
      : [box.right + 2 * MARGIN, box.top - MARGIN];
  const within = (start, room) => `${Math.max(MARGIN, Math.min(start, room - MARGIN))}px`;
  list.style.left = within(left, innerWidth - list.offsetWidth);
  list.style.top = within(top, innerHeight - list.offsetHeight);
  list.querySelector("button")?.focus();
}

// Resolves with what `submit` returns for the form's data, or with null if it is cancelled.
// What `submit` throws is shown, and the dialog stays open.
export function ask(title, content, action, submit = () => true) {
  return new Promise((resolve) => {
    const status = h("div");
    const confirm = h("button.button.primary", action);
    const onsubmit = async (event) => {
      event.preventDefault();
      confirm.disabled = true;
      fill(status, busy("Working…"));
      try {
        resolve(await submit(new FormData(event.target)));
        dialog.close();
      } catch (error) {
        fill(status, failure(error));
        confirm.disabled = false;
      }
    };
    const onclose = () => {
      dialog.remove();
      resolve(null);
    };
    const footer = h(
      "footer",
      button("Cancel", () => dialog.close()),
      confirm,
    );
    const form = h("form", { onsubmit }, h("h2", title), content, status, footer);
    const dialog = h("dialog", { "aria-label": title, onclose }, form);
    document.body.append(dialog);
    dialog.showModal();
  });
}

export function inform(title, content) {
  const footer = h(
    "footer",
    button("Close", () => dialog.close()),
  );
  const attributes = { "aria-label": title, onclose: () => dialog.remove() };
  const dialog = h("dialog.wide", attributes, h("form", h("h2", title), content, footer));
  document.body.append(dialog);
  dialog.showModal();
}

// Saves with `save(replace)`, and asks first if that would replace what the screen has not seen.
export async function saveOrAsk(save) {
  const result = await save(false);
  if (!result.exists) return result;
  const warning = " has content that this tab did not open or save. That will be lost.";
  const question = h("p", h("code", result.exists), warning);
  return ask("Replace the file?", question, "Replace", () => save(true));
}

export const toast = (...content) => announce(notice("good", content), TOAST_MILLISECONDS);
export const warn = (...content) => announce(notice("warn", content), TOAST_MILLISECONDS);
export const showFailure = (error) => announce(failure(error), 2 * TOAST_MILLISECONDS);
export const dismissToast = () => fill(document.querySelector(".toasts"));

function announce(message, milliseconds) {
  fill(document.querySelector(".toasts"), message);
  setTimeout(() => message.remove(), milliseconds);
}
