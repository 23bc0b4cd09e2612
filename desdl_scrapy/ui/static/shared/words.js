// Texts and numbers as the screens word them.

export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const numeral = (count) => count.toLocaleString("en");
export const counted = (count, noun) => `${numeral(count)} ${noun}${count === 1 ? "" : "s"}`;
export const clipped = (text, limit) =>
  text.length > limit ? `${text.slice(0, limit - 1)}…` : text;
