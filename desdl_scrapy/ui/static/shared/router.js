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
