import { h } from "../shared/dom.js";

const HEIGHT = 190;
const MARGIN = { right: 16, top: 12, bottom: 26 };
const LETTER_WIDTH = 7.5;
const [MINUTE, DAY] = [60_000, 86_400_000];

// A series is { label, colour, points: [{ value, text, since, until }] }, all in one unit.
export function priceChart(series, unit) {
  // About as wide as it is shown, so that its labels keep their size.
  const width = innerWidth < 600 ? 330 : innerWidth < 1200 ? 520 : 900;
  const points = series.flatMap((each) => each.points);
  const times = points
    .flatMap(({ since, until }) => [since, until ?? since])
    .map((each) => +new Date(each));
  const start = Math.min(...times);
  const latest = Math.max(...times);
  const end = latest + Math.max(0.15 * (latest - start), latest > start ? 0 : MINUTE);
  const levels = ticks(
    Math.min(...points.map(({ value }) => value)),
    Math.max(...points.map(({ value }) => value)),
  );
  const labelOf = (value) => value.toLocaleString("en", { maximumSignificantDigits: 12 });
  const left = 20 + LETTER_WIDTH * Math.max(4, ...levels.map((each) => labelOf(each).length));
  const x = (time) =>
    left + ((new Date(time) - start) / (end - start)) * (width - left - MARGIN.right);
  const y = (value) =>
    HEIGHT -
    MARGIN.bottom -
    ((value - levels[0]) / (levels.at(-1) - levels[0])) * (HEIGHT - MARGIN.top - MARGIN.bottom);

  const level = (value) => [
    h("svg:path.rule", { d: `M${left} ${y(value)}H${width - MARGIN.right}` }),
    h("svg:text", { x: left - 10, y: y(value) + 4, "text-anchor": "end" }, labelOf(value)),
  ];
  const format =
    latest - start > 4 * DAY
      ? { dateStyle: "medium" }
      : { dateStyle: "short", timeStyle: latest - start > 5 * MINUTE ? "short" : "medium" };
  const hasRoom = latest > start && (width > 500 || !format.timeStyle);
  const shares = !hasRoom ? [0] : width < 900 ? [0, 1] : [0, 1 / 3, 2 / 3, 1];
  const dates = shares.map((share) => {
    const time = start + share * (latest - start);
    return h(
      "svg:text",
      { x: x(time), y: HEIGHT - 5, "text-anchor": { 0: "start", 1: "end" }[share] ?? "middle" },
      new Date(time).toLocaleString(undefined, format),
    );
  });
  const line = ({ label, colour, points: own }) => {
    const step = ({ value, since, until }, index) =>
      `${own[index - 1]?.until === since ? "L" : "M"}${x(since)} ${y(value)}H${x(until ?? end)}`;
    const dot = ({ value, text, since }) =>
      h(
        "svg:circle",
        { cx: x(since), cy: y(value), r: 4 },
        h("svg:title", `${label}: ${text}, from ${new Date(since).toLocaleString()}`),
      );
    return h(
      "svg:g",
      { style: { "--colour": colour } },
      h("svg:path.series", { d: own.map(step).join("") }),
      own.map(dot),
    );
  };
  const words = series.map(
    ({ label, points: own }) => `${label}: ${own.map(({ text }) => text).join(", then ")}`,
  );
  const key = ({ label, colour }) =>
    h("span", h("span.swatch", { style: { "--colour": colour } }), label);
  return h(
    "figure.chart",
    h("figcaption", h("span.hint", unit), series.map(key)),
    h(
      "svg:svg",
      { viewBox: `0 0 ${width} ${HEIGHT}`, role: "img", "aria-label": words.join(". ") },
      levels.map(level),
      dates,
      series.map(line),
    ),
  );
}

// Round numbers around the prices. They span a tenth at least, so a small gap looks small.
export function ticks(lowest, highest) {
  const span = Math.max(highest - lowest, Math.abs(highest) / 10) || 1;
  const [least, most] = [(lowest + highest - span) / 2, (lowest + highest + span) / 2];
  const power = 10 ** Math.floor(Math.log10(span / 3));
  const step = [1, 2, 5, 10].map((each) => each * power).find((each) => span / each <= 4);
  const first = Math.max(Math.ceil(least / step) - 1, lowest < 0 ? -Infinity : 0);
  const last = Math.floor(most / step) + 1;
  return Array.from({ length: last - first + 1 }, (_, index) =>
    Number(((first + index) * step).toPrecision(12)),
  );
}
