// The buttons and the keys that undo and redo a screen's document.
import { iconButton } from "./controls.js";

export const undoButtons = (doc) => [
  iconButton("undo", "Undo", () => doc.undo(), { disabled: !doc.canUndo }),
  iconButton("redo", "Redo", () => doc.redo(), { disabled: !doc.canRedo }),
];

export function undoByKey(doc, event) {
  const { target } = event;
  if (!(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "z") return;
  // Typing that has not reached the document yet is the field's own to undo.
  const isPending = target.localName === "input" && target.value !== target.defaultValue;
  if ((isPending && target.type !== "checkbox") || target.closest("dialog, .menu")) return;
  event.preventDefault();
  if (event.shiftKey) doc.redo();
  else doc.undo();
}
