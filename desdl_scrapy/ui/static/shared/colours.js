// The colours that tell columns, or shops, apart.

export const COLOURS = [
  "#2563eb",
  "#d97706",
  "#16a34a",
  "#db2777",
  "#7c3aed",
  "#0891b2",
  "#dc2626",
  "#65a30d",
];

export const colourAt = (index) => COLOURS[index % COLOURS.length];
