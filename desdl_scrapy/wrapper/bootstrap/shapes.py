"""Finds a column whose values have all changed, by their shape and their place in the row."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from math import log
from statistics import mean, median

from desdl_scrapy.wrapper.bootstrap.columns import Home, Placement, is_named, is_struck
from desdl_scrapy.wrapper.bootstrap.formats import Format, format_of, has_currency, written
from desdl_scrapy.wrapper.bootstrap.linking import Link
from desdl_scrapy.wrapper.bootstrap.matcher import Match
from desdl_scrapy.wrapper.bootstrap.sheet import Slot, is_link
from desdl_scrapy.wrapper.bootstrap.source import Source
from desdl_scrapy.wrapper.bootstrap.territory import ZONES
from desdl_scrapy.wrapper.bootstrap.words import label_length, words_of

_PIECE = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d]+|\s+|.")
_ROWS_STUDIED = 30
_VALUES_STUDIED = 300
_LEAST_SCORE = 1.0
_MARGIN = 0.15
_LABEL_ROOM = 25


class Shape:
    """What a column's values have in common: a format, an outline, or a small vocabulary."""

    def __init__(self, column: str, source: Source) -> None:
        self.profile = profile = source.profiles[column]
        texts = [text for text, _ in profile.counts.most_common(_VALUES_STUDIED)]
        formats = Counter((format_of(text) or [None])[0] for text in texts)
        format, count = formats.most_common(1)[0]
        self.format: Format | None = format if count >= 0.6 * len(texts) else None  # type: ignore[assignment]
        if source.type_of(column) == "price":
            self.format = "price"
        elif profile.is_numeric:
            self.format = "number"
        self.outline = None if profile.is_numeric else self._outline(texts)
        self.length = median(map(len, texts))

    def _outline(self, texts: Sequence[str]) -> re.Pattern[str] | None:
        """An expression for most of the values, if they are figures in a fixed setting."""
        outlines = Counter("".join(map(self._generalised, _PIECE.findall(text))) for text in texts)
        common = [(each, count) for each, count in outlines.most_common(4) if r"\d" in each]
        if sum(count for _, count in common) < 0.7 * len(texts) or max(map(len, texts)) > 80:
            return None
        choices = sorted((each for each, _ in common), key=len, reverse=True)
        return re.compile(rf"(?<![\w.,])(?:{'|'.join(choices)})(?!\w)")

    def _generalised(self, piece: str) -> str:
        if piece[0].isdecimal():
            return r"\d+(?:[.,]\d+)*"
        if piece.isspace():
            return " ?"
        if piece.isalpha() and self.profile.word_counts[piece.casefold()] < 0.8 * self.profile.size:
            return r"[^\W\d]+"
        return re.escape(piece)

    def fit(self, slot: Slot) -> tuple[Match, float] | None:
        """The part of a text that could be a value, and how much that says."""
        text = slot.text
        if self.format == "url":
            return (Match(slot, 0, len(text), 0), 0.4) if is_link(slot) else None
        if not slot.place.reading.is_visible or len(text) > 3 * self.length + 2 * _LABEL_ROOM:
            return None
        start = label_length(text)
        whole = Match(slot, start, len(text), 0)
        if self.profile.counts[whole.text] > 1 and not self.format:
            return whole, 1.0
        if self.outline and len(found := list(self.outline.finditer(text))) == 1:
            return Match(slot, *found[0].span(), 0), 0.5 if self.format == "number" else 0.9
        if self.format:
            spans = {each[1:] for each in written(text, self.format, None)}
            if self.format == "price" and (
                signed := {s for s in spans if has_currency(text[s[0] : s[1]])}
            ):
                return (Match(slot, *signed.pop(), 0), 0.9) if len(signed) == 1 else None
            telling = 0.8 if self.format in ("date", "code") else 0.5
            return (Match(slot, *spans.pop(), 0), telling) if len(spans) == 1 else None
        words = words_of(whole.text)
        known = sum(self.profile.word_counts[word] > 1 for word in words) / (len(words) or 1)
        if not 0.3 <= len(whole.text) / self.length <= 4 or (
            self.outline and not re.search(r"\d", text)
        ):
            return None
        return whole, 0.4 + 0.4 * known


def place_by_shape(
    column: str, links: Sequence[Link], source: Source, is_taken: Callable[[Link, Match], bool]
) -> Placement | None:
    """The one home that holds, in most rows, an unclaimed value of the column's shape."""
    shape = Shape(column, source)
    links = [link for link in links if column in link.record.cells]
    studied = links[:_ROWS_STUDIED]
    votes: dict[Home, dict[Link, tuple[Match, float]]] = defaultdict(dict)
    for link in studied:
        for zone in ZONES[:3]:
            for slot in link.territory.sheet.within(link.territory.span(zone)):
                if (fit := shape.fit(slot)) and not is_taken(link, fit[0]):
                    for context in slot.contexts:
                        votes[Home(zone, context)].setdefault(link, fit)
    ranked = []
    for home, fits in votes.items():
        fits = {
            link: fit for link, fit in fits.items() if len({s.text for s in home.slots(link)}) == 1
        }
        if len(fits) >= 0.6 * len(studied):
            cells = {link: [match] for link, (match, _) in fits.items()}
            ranked.append(
                Placement(
                    home,
                    cells,
                    0,
                    _score(column, shape, fits, home) * (len(fits) / len(studied)) ** 0.5,
                )
            )
    ranked.sort(key=lambda each: -each.score)
    if not ranked or ranked[0].score < _LEAST_SCORE:
        return None
    best = ranked[0]
    is_doubtful = any(each.score > best.score - _MARGIN and _differs(each, best) for each in ranked)
    return None if is_doubtful else best


def _score(column: str, shape: Shape, fits: dict[Link, tuple[Match, float]], home: Home) -> float:
    matches = [match for match, _ in fits.values()]
    old = [link.record.cells[column][0].text for link in fits]
    new = [match.text for match in matches]
    score = mean(telling for _, telling in fits.values())
    score += 0.6 * mean(is_named(match.slot, shape.profile.name) for match in matches)
    score -= 0.4 * mean(is_struck(match.slot) for match in matches)
    score -= 0.3 * mean(len(match.slot.text) - len(match.text) > _LABEL_ROOM for match in matches)
    score -= 0.2 * (home.zone == "before") + 0.05 * (home.zone == "after")
    if len(set(new)) == 1 and len(set(old)) > 1:
        return 0  # a delivery charge, or a label
    return score + _nearness(old, new) + 0.15 * (len(set(new)) > 1)


def _nearness(old: Collection[str], new: Collection[str]) -> float:
    """Amounts drift, so each stays near its own former self."""
    pairs = zip(map(_amount, old), map(_amount, new), strict=True)
    drifts = [
        abs(log((1 + one) / (1 + other)))
        for one, other in pairs
        if one is not None and other is not None
    ]
    return max(0.5 - 0.8 * median(drifts), -0.6) if 2 * len(drifts) > len(old) else 0


def _amount(text: str) -> float | None:
    amounts = list(written(text, "number", None))
    return abs(float(amounts[0].key)) if len({each.start for each in amounts}) == 1 else None


def _differs(one: Placement, other: Placement) -> bool:
    shared = [link for link in one.cells if link in other.cells]
    texts = ((one.cells[link][0].text, other.cells[link][0].text) for link in shared)
    return 2 * sum(a not in b and b not in a for a, b in texts) > len(shared)
