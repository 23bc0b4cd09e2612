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

// One screen can also tell another that something has happened, and leave it hidden.
const hearers = new Map();

export const hear = (news, hearer) => hearers.set(news, hearer);
export const tell = (news, details) => hearers.get(news)?.(details);
