// A suggested table: its columns and its key can be changed before the site is taken.
import { colourAt } from "../shared/colours.js";
import { columnBoxes, routeCard } from "../shared/suggestion.js";
import { nameField } from "./example-table.js";
import * as lessons from "./lesson.js";

export function suggestedColumns(editor, suggestion) {
  const { root } = editor.lesson;
  const describe = ({ column, variant, table, path }) => ({
    id: column.id,
    name: column.name,
    nameField: nameField(editor, variant, column, `name ${column.id}`),
    colour: colourAt(editor.colours.get(path)),
    isKept: !column.isOff,
    isKey: Boolean(column.isKey),
    canBeKey: table === root && column.kind === "atom",
    setKept: (isKept) => editor.change(() => void (column.isOff = !isKept)),
    setKey: (isKey) => editor.change(() => lessons.setIsKey(root, column.name, isKey)),
  });
  return [columnBoxes([...lessons.columnsIn(root)].map(describe)), routeCard(suggestion)];
}
