"""Regular expressions that take a value out of a longer text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import regex

from desdl_scrapy.wrapper.learn.occurrences import UNSPACED
from desdl_scrapy.wrapper.learn.shapes import (
    DATE,
    NUMBER,
    TOKEN,
    has_set_form,
    has_words,
    literal,
    shapes,
)
from desdl_scrapy.wrapper.rules import Cut
from desdl_scrapy.wrapper.weights import WEIGHTS

_LEADING_MARKS = regex.compile(r"[^\p{L}\p{M}\p{Sc}\d]*")
_TRAILING_MARKS = regex.compile(r"(?r)[^\p{L}\p{M}\p{Sc}\d]*$")
_VARYING = regex.compile(r"[\d\p{Sc}]|^\W*[A-Z]{3}\W*$")  # numbers and currencies
_CURRENCY = regex.compile(r"[A-Z]{3} ?|[A-Z]{1,2} ?\p{Sc} ?")
_FIELD_BREAK = regex.compile(r"[|·•–—,;]")  # a word beyond one of these belongs to another field
_CLOSERS = tuple(")]}）」』”»")


@dataclass(frozen=True)
class Cutter:
    """A cut, what it costs to trust it, and whether it names its value, as a label does.

    A cut that `only_trims` takes off fixed text, so that what it leaves is the value in any shape.
    """

    cut: Cut
    cost: float
    is_telling: bool = False
    only_trims: bool = False

    @property
    def words(self) -> list[str]:
        """The words that the text must have."""
        return regex.findall(r"\p{L}{2,}", regex.sub(r"\\p\{\w+\}|\\.", " ", self.cut.regex))

    def values(self, text: str) -> list[tuple[str, int]]:
        try:
            return self.cut.values(text)
        except TimeoutError:
            return [(text, 0)]  # a wrong value, which the rule must then shut out


class _Edge(NamedTuple):
    expression: str
    cost: float
    is_telling: bool = False
    is_far: bool = False  # counted from the other end of the text, so the value reaches for it
    is_whole: bool = False  # all the text on its side of the value, of which nothing varies


def _general(tokens: Sequence[str]) -> str:
    """An expression for the tokens. It takes any number, and a lone word with or without s."""
    pieces = [NUMBER if token[0].isdecimal() else literal(token) for token in tokens]
    words = [index for index, token in enumerate(tokens) if token.isalpha()]
    if len(words) == 1 and (word := tokens[words[0]]).isascii() and len(word) > 3:
        pieces[words[0]] = f"{word.removesuffix('s')}s?"
    return "".join(pieces)


class SideText(NamedTuple):
    """The text on one side of a value, and the part of it that is no other column's value."""

    text: str
    fixed: str
    may_lack: bool  # whether some example has nothing on this side


def cutters(
    value: str, before: SideText, after: SideText, values: Sequence[str], split: str
) -> Iterator[Cutter]:
    """Cuts that may take the value out of its text. `values` are all the column's examples."""
    if not before.text and not after.text:
        yield Cutter(Cut("", split), WEIGHTS.split)
        return
    lefts, rights = list(_lefts(before, value)), list(_rights(after, value))
    if split and after.text:
        rights.append(_Edge("$", WEIGHTS.open_end))  # the example's list may be cut short
    for left, right in product(lefts, rights):
        body = ".+" if right.is_far or right.expression == "$" else ".+?"
        cut = Cut(f"{left.expression}({body}){right.expression}", split)
        yield Cutter(
            cut,
            WEIGHTS.cut + left.cost + right.cost,
            left.is_telling or right.is_telling,
            left.is_whole and right.is_whole and not has_set_form(values),
        )
    for shape, cost in [] if split else shapes(values):
        for left, right in product(
            [*lefts, _Edge("", WEIGHTS.open_start)], [*rights, _Edge("", WEIGHTS.open_end)]
        ):
            cut = Cut(f"{left.expression}({shape}){right.expression}")
            total = WEIGHTS.cut + cost + left.cost + right.cost
            total += WEIGHTS.closed_shape * (right.expression == "$" and not left.expression)
            yield Cutter(cut, total, left.is_telling or right.is_telling or shape == DATE)


def _lefts(context: SideText, value: str) -> Iterator[_Edge]:
    prefix, tokens = context.text, TOKEN.findall(context.fixed[-200:])
    if not prefix:
        yield _Edge("^", 0, is_whole=True)
        return
    if context.fixed == prefix and len(tokens) <= 16:
        is_label, doubt = has_words(prefix), WEIGHTS.varying_edge * bool(_VARYING.search(prefix))
        yield _Edge(
            f"^{_general(tokens)}",
            WEIGHTS.fixed_text * is_label + doubt,
            is_label and not doubt,
            is_whole=not doubt,
        )
        if context.may_lack or not is_label:
            yield _Edge(f"^(?:{_general(tokens)})?", WEIGHTS.optional_prefix + doubt)
    marks = _TRAILING_MARKS.findall(context.fixed)[0]
    words = [index for index, token in enumerate(tokens) if token[0].isalnum()]
    for count, index in enumerate(reversed(words[-3:])):
        if has_words(label := "".join(tokens[index:])) and not _CURRENCY.fullmatch(label):
            boundary = r"\b" if tokens[index].isascii() else ""
            cost = (
                WEIGHTS.colon_label
                if marks.strip() in (":", "：")
                else WEIGHTS.edge_words + WEIGHTS.short_edge * (len(label.strip()) < 3)
            )
            doubt = WEIGHTS.other_field * bool(_FIELD_BREAK.search(marks))
            cost += doubt + WEIGHTS.per_edge_word * count
            yield _Edge(boundary + _general(tokens[index:]), cost, not doubt)
    if unspaced := regex.search(rf"[{UNSPACED}]{{2}}\W*$", context.fixed):
        yield _Edge(literal(unspaced[0]), WEIGHTS.unspaced_edge, True)
    for delimiter in _delimiters(marks, marks.lstrip(), marks[-2:], marks[-1:]):
        doubt = _doubt(delimiter)
        mark, count = literal(delimiter), prefix.count(delimiter)
        if count == 1:
            is_bracket = delimiter.endswith(("(", "["))
            yield _Edge(mark, WEIGHTS.delimiter + doubt + WEIGHTS.opening_bracket * is_bracket)
        elif count <= 6:
            yield _Edge(
                f"^(?>.*?{mark}){{{count}}}",
                WEIGHTS.nth_delimiter + doubt + WEIGHTS.per_delimiter * count,
            )
        if delimiter not in value:
            # Free text is likelier than a short field after it to hold the delimiter itself.
            is_after_prose = len(prefix) > len(value) and prefix.count(" ") > 2
            cost = WEIGHTS.delimiter_by_prose if is_after_prose else WEIGHTS.last_delimiter
            yield _Edge(f"^(?>.*{mark})", cost + doubt)


def _rights(context: SideText, value: str) -> Iterator[_Edge]:
    suffix, tokens = context.text, TOKEN.findall(context.fixed[:200])
    if not suffix:
        yield _Edge("$", 0, is_whole=True)
        return
    if context.fixed == suffix and len(tokens) <= 24:
        is_label = has_words(suffix)
        varies = bool(_VARYING.search(suffix))
        doubt = (WEIGHTS.varying_edge if is_label else WEIGHTS.varying_marks) * varies
        words_in = sum(map(has_words, tokens))
        yield _Edge(
            f"{_general(tokens)}$",
            WEIGHTS.fixed_text + WEIGHTS.suffix_word * words_in + doubt,
            is_label and not doubt,
            is_whole=not doubt,
        )
        if context.may_lack or not is_label:
            yield _Edge(
                f"(?:{_general(tokens)})?$",
                WEIGHTS.optional_suffix + WEIGHTS.optional_suffix_word * words_in + doubt,
            )
    marks = _LEADING_MARKS.findall(context.fixed)[0]
    words = [index for index, token in enumerate(tokens) if token[0].isalnum()]
    for count, index in enumerate(words[:2]):
        if has_words(label := "".join(tokens[: index + 1])):
            cost = WEIGHTS.edge_words + WEIGHTS.per_edge_word * count
            cost += WEIGHTS.short_ending * (len(label.strip()) < 3)
            doubt = WEIGHTS.varying_edge * bool(
                _VARYING.search(label) or (_FIELD_BREAK.search(marks) and ":" not in suffix)
            )
            yield _Edge(_general(tokens[: index + 1]), cost + doubt, not doubt)
    for delimiter in _delimiters(marks, marks.rstrip(), marks[:2], marks[:1]):
        doubt = _doubt(delimiter)
        mark, count = literal(delimiter), suffix.count(delimiter)
        cost = WEIGHTS.closing_bracket if delimiter.startswith(_CLOSERS) else WEIGHTS.delimiter
        yield _Edge(mark, cost + doubt)
        yield _Edge(f"(?:{mark}|$)", WEIGHTS.delimiter_or_end + doubt)
        # A long value is likelier than the short fields after it to hold the delimiter itself.
        cost = doubt + (
            WEIGHTS.delimiter_by_prose
            if len(value) > len(suffix) and value.count(" ") > 1
            else WEIGHTS.last_delimiter
        )
        if count == 1:
            yield _Edge(mark, cost, is_far=True)
            yield _Edge(f"(?:{mark}(?!.*{mark})|$)", cost + WEIGHTS.per_mark)
        elif count <= 4:
            yield _Edge(
                f"(?>{mark}.*?(?={mark}|$)){{{count}}}$", cost + WEIGHTS.per_last_delimiter * count
            )


def _doubt(delimiter: str) -> float:
    if delimiter.isspace():
        return WEIGHTS.space_delimiter
    return WEIGHTS.per_mark * (len(delimiter.strip()) - 1)


def _delimiters(*candidates: str) -> list[str]:
    """A bare hyphen or full stop would also cut inside a name, so its spaces stay with it."""
    whole = candidates[0]
    usable = [each for each in candidates if each and (each == whole or each not in "-.' ")]
    return list(dict.fromkeys(usable))
