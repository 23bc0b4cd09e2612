"""Finds a column whose values have all changed, by their shape and their place in the row."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from math import log
from statistics import mean, median
from typing import NamedTuple

from desdl_scrapy.wrapper import names
from desdl_scrapy.wrapper.bootstrap.formats import Format, format_of, has_currency, written
from desdl_scrapy.wrapper.bootstrap.indexed_pages import Slot
from desdl_scrapy.wrapper.bootstrap.matcher import ValueMatch
from desdl_scrapy.wrapper.bootstrap.placements import ColumnLocation, Placement
from desdl_scrapy.wrapper.bootstrap.source import KnownObjects
from desdl_scrapy.wrapper.bootstrap.templates import RowLink
from desdl_scrapy.wrapper.bootstrap.words import Words, label_length, words_of
from desdl_scrapy.wrapper.learn.shapes import has_digits, has_words
from desdl_scrapy.wrapper.struck import names_former_price
from desdl_scrapy.wrapper.weights import WEIGHTS

_PIECE = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d]+|\s+|.")
_FILE_KIND = re.compile(r"(?i)\.(?:jpe?g|png|gif|webp|avif|svg)\b")
_PRICE_WORD = re.compile(
    r"\b(?:price|cost|now|preis|prix|precio|preco|prezzo|prijs|pris|cena|hinta)\b"
)
_NEAR, _OTHER_SCALE = 0.3, 1.2  # as logarithms: about a third, and about three times
_ROWS_STUDIED = 40
_VALUES_STUDIED = 300
_LONGEST_OUTLINE = 80
_LABEL_ROOM = 25
_LINE = 120  # what a line of text may have beside a value
_LEAST_SCORE = 1.0
_MARGIN = 0.15  # by which the best location must beat any that holds other values


class ShapeMatch(NamedTuple):
    """A part of a text that could be a value, and how much that says, from 0 to 1."""

    match: ValueMatch
    weight: float


class Shape:
    """What a column's values have in common: a format, an outline, or a vocabulary."""

    def __init__(self, column: str, source: KnownObjects) -> None:
        self.column = column
        self.profile = profile = source.profiles[column]
        self.texts = [text for text, _ in profile.counts.most_common(_VALUES_STUDIED)]
        self.length = median(map(len, self.texts))
        self.digits = median(sum(map(str.isdecimal, text)) for text in self.texts)
        self.format: Format | None
        if source.type_of(column) == "price" or profile.has_currency:
            self.format = "price"
        elif profile.is_numeric:
            self.format = "number"
        else:
            formats = Counter(each[0] if each else None for each in map(format_of, self.texts))
            format, count = formats.most_common(1)[0]
            self.format = format if count >= 0.6 * len(self.texts) else None
        self.outline = None if profile.is_numeric else self._outline()

    @property
    def is_title(self) -> bool:
        """Whether the column could be what tells one object from another."""
        is_varied = len(self.profile.counts) >= 0.5 * self.profile.size
        return is_varied and not self.format and not self.outline

    def fit(self, slot: Slot) -> ShapeMatch | None:
        text = slot.text
        if self.format == "url":
            is_alike = bool(_FILE_KIND.search(text)) == bool(_FILE_KIND.search(self.texts[0]))
            weight = 0.9 if _FILE_KIND.search(text) else 0.5
            return (
                ShapeMatch(ValueMatch(slot, 0, len(text), 0), weight)
                if slot.is_link and is_alike
                else None
            )
        if not slot.is_shown or len(text) > 4 * self.length + (
            _LABEL_ROOM if slot.is_section else _LINE
        ):
            return None
        whole = ValueMatch(slot, label_length(text), len(text), 0)
        if whole.text in self.profile.counts and not self.format:
            return ShapeMatch(whole, 1.0)
        if self.outline and len(found := list(self.outline.finditer(text))) == 1:
            return ShapeMatch(
                ValueMatch(slot, *found[0].span(), 0), 0.5 if self.format == "number" else 0.9
            )
        return self._fit_format(slot, self.format) if self.format else self._fit_words(whole)

    def _fit_format(self, slot: Slot, format: Format) -> ShapeMatch | None:
        extents = {
            (each.start, each.end)
            for each in written(slot.text, format, None)
            if format != "code" or 0 <= len(each.key) - self.digits <= 2
        }
        weight = 0.8 if format in ("date", "code") else 0.5
        signed = {(start, end) for start, end in extents if has_currency(slot.text[start:end])}
        if signed:
            extents, weight = signed, 0.9
        if len(extents) > 1:
            extents = {each for each in extents if not ValueMatch(slot, *each, 0).is_struck}
        if len(extents) != 1 or (format == "number" and has_currency(slot.text)):
            return None
        return ShapeMatch(ValueMatch(slot, *extents.pop(), 0), weight)

    def _fit_words(self, match: ValueMatch) -> ShapeMatch | None:
        words = words_of(match.text)
        if not words or not 0.2 <= len(match.text) / self.length <= 4:
            return None
        if self.outline and not has_digits(match.text):
            return None
        known = sum(self.profile.word_counts[word] > 1 for word in words) / len(words)
        return ShapeMatch(match, 0.35 + 0.4 * known)

    def _outline(self) -> re.Pattern[str] | None:
        """An expression for most of the values, if they are figures in a fixed setting."""
        short = [text for text in self.texts if len(text) <= _LONGEST_OUTLINE]
        outlines = Counter("".join(map(self._generalised, _PIECE.findall(text))) for text in short)
        common = [
            (each, count) for each, count in outlines.most_common(4) if re.search(r"\\d[+{]", each)
        ]
        if sum(count for _, count in common) < 0.7 * len(self.texts):
            return None
        choices = sorted((each for each, _ in common), key=len, reverse=True)
        return re.compile(rf"(?<![\w.,])(?:{'|'.join(choices)})(?!\w)")

    def _generalised(self, piece: str) -> str:
        if piece[0].isdecimal():
            is_code = self.format == "code" and piece.isdecimal()
            return rf"\d{{{len(piece)}}}" if is_code else r"\d++(?:[.,]\d+)*+"
        if piece.isspace():
            return " ?"
        if piece.isalpha() and self.profile.word_counts[piece.casefold()] < 0.8 * self.profile.size:
            return r"[^\W\d]++"
        return re.escape(piece)


def place_by_shape(
    shape: Shape, links: Sequence[RowLink], is_taken: Callable[[RowLink, ValueMatch], bool]
) -> Placement | None:
    """The one location that holds, in many rows, an unclaimed value of the column's shape."""
    links = links[:: len(links) // _ROWS_STUDIED or 1]
    votes: dict[ColumnLocation, dict[RowLink, ShapeMatch]] = defaultdict(dict)
    for link in links:
        for zone in ("inside", "after", "before"):
            for slot in link.area.indexed.within(link.area.span(zone)):
                if (fit := shape.fit(slot)) and not is_taken(link, fit.match):
                    for context in slot.contexts:
                        votes[ColumnLocation(zone, context)].setdefault(link, fit)
    ranked = []
    for location, found in votes.items():
        fits = {link: fit for link, fit in found.items() if _is_alone(shape, location, link)}
        if (share := len(fits) / len(links)) >= 0.4:
            cells = {link: [fit.match] for link, fit in fits.items()}
            ranked.append(Placement(location, cells, 0, _score(shape, fits, location) * share**0.3))
    best = max(ranked, key=lambda each: each.score, default=None)
    if best is None or best.score < _LEAST_SCORE:
        return None
    is_doubtful = any(each.score > best.score - _MARGIN and _differs(each, best) for each in ranked)
    return None if is_doubtful else best


def _is_alone(shape: Shape, location: ColumnLocation, link: RowLink) -> bool:
    most = 5 if shape.column in link.record.lists else 1
    slots = location.slots(link)
    return len(slots) <= 10 and len({slot.text for slot in slots}) <= most


def _score(shape: Shape, fits: dict[RowLink, ShapeMatch], location: ColumnLocation) -> float:
    matches = [fit.match for fit in fits.values()]
    old = [link.record.cells[shape.column][0].text for link in fits]
    new = [match.text for match in matches]
    is_constant = len(set(new)) == 1
    if is_constant and len(set(old)) > 1 and new[0] not in shape.profile.counts:
        return 0  # a delivery charge, or a label
    called = mean(_is_called(match, shape) for match in matches)
    score = mean(fit.weight for fit in fits.values()) + WEIGHTS.shape_varies * (not is_constant)
    score += WEIGHTS.shape_named * called
    if shape.is_title:
        headlines = mean(link.is_headline(fit.match) for link, fit in fits.items())
        score += WEIGHTS.shape_headline * headlines
    score -= WEIGHTS.shape_struck * mean(match.is_struck for match in matches)
    score -= WEIGHTS.shape_in_sentence * mean(
        len(match.slot.text) - len(match.text) > _LABEL_ROOM for match in matches
    )
    score -= {"before": WEIGHTS.shape_before_row, "after": 0.05}.get(location.zone, 0)
    nearness = None if shape.format in ("url", "code") else _nearness(old, new)
    if nearness is not None and nearness <= 0 and called < 0.5:
        # Nothing speaks for it, so words of its own say that it is something else, such as a fee.
        is_labelled = (
            len(matches) > 1
            and len({each.slot.label for each in matches}) == 1
            and matches[0].slot.label
        )
        score -= WEIGHTS.shape_other_label * bool(
            is_labelled or all(map(_has_other_words, matches))
        )
    return score + (nearness or 0)


def _has_other_words(match: ValueMatch) -> bool:
    return has_words(match.slot.text.replace(match.text, ""))


def _nearness(old: Collection[str], new: Collection[str]) -> float | None:
    """The evidence that amounts are the old ones, moved. It is 0 where they bear no relation."""
    amounts = zip(map(_amount, old), map(_amount, new), strict=True)
    pairs = [
        (log(1 + one), log(1 + other))
        for one, other in amounts
        if one is not None and other is not None
    ]
    if 2 * len(pairs) <= len(old):
        return None
    drift = median(abs(one - other) for one, other in pairs)
    if drift < _NEAR:
        return WEIGHTS.shape_near - WEIGHTS.shape_drift * drift
    before, after = zip(*pairs, strict=True)
    return -WEIGHTS.shape_other_scale if abs(median(before) - median(after)) > _OTHER_SCALE else 0


def _words_before(match: ValueMatch) -> Words:
    return words_of(match.slot.text[: match.start])[-2:]


def _is_called(match: ValueMatch, shape: Shape) -> bool:
    """Whether the page calls it what the source does, or, for a price, what shops do."""
    before = " ".join(_words_before(match))
    if match.slot.is_called(shape.profile.name) or names.resembles(before, shape.profile.name):
        return True
    near = f"{before or match.slot.label[-30:]} {' '.join(names.words(match.slot.names))}"
    return (
        shape.format == "price"
        and not names_former_price(shape.profile.name)
        and _PRICE_WORD.search(near) is not None
    )


def _amount(text: str) -> float | None:
    amounts = list(written(text, "number", None))
    return abs(float(amounts[0].key)) if len({each.start for each in amounts}) == 1 else None


def _differs(one: Placement, other: Placement) -> bool:
    shared = [link for link in one.cells if link in other.cells]
    texts = ((one.cells[link][0].text, other.cells[link][0].text) for link in shared)
    return 2 * sum(a not in b and b not in a for a, b in texts) > len(shared)
