// One screen sends the user to another, with what that one should open.
let errand;

export function go(screen, details) {
  errand = details;
  location.hash = screen;
}

export function takeErrand() {
  const details = errand;
  errand = undefined;
  return details;
}

const hearers = new Map();

// News for a screen that need not be shown.
export const hear = (news, hearer) => hearers.set(news, hearer);
export const tell = (news, details) => hearers.get(news)?.(details);
