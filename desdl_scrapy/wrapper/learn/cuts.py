"""Regular expressions that take a value out of a longer text, and the shapes of values."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import regex

from desdl_scrapy.wrapper.learn.spots import UNSPACED
from desdl_scrapy.wrapper.rules import Cut

NUMBER = r"\d+(?:[.,]\d+)*"
WORD = r"[\p{L}\p{M}]+"

_TOKEN = regex.compile(rf"{NUMBER}|{WORD}|.", regex.DOTALL)
_LEADING_MARKS = regex.compile(r"[^\p{L}\p{M}\p{Sc}\d]*")
_TRAILING_MARKS = regex.compile(r"(?r)[^\p{L}\p{M}\p{Sc}\d]*$")
_VARYING = regex.compile(r"[\d\p{Sc}]")
_CLOSERS = tuple(")]}）」』”»")


@dataclass(frozen=True)
class Offer:
    """A cut, what it costs to trust it, and whether it names its value, as a label does."""

    cut: Cut
    cost: float
    is_telling: bool = False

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


WHOLE = Offer(Cut(), 0)


def literal(text: str) -> str:
    return regex.sub(r"[\\.^$*+?{}\[\]|()]", r"\\\g<0>", text)


def _general(tokens: Sequence[str]) -> str:
    """The tokens as they are, but any number for a number, and the last word in either number."""
    pieces = [NUMBER if token[0].isdecimal() else literal(token) for token in tokens]
    for index in reversed(range(len(tokens))):
        if tokens[index].isalpha():
            if tokens[index].isascii() and len(tokens[index]) > 3:
                pieces[index] = f"{tokens[index].removesuffix('s')}s?"
            break
    return "".join(pieces)


def _has_words(text: str) -> bool:
    return any(map(str.isalpha, text))


def shape_of(value: str) -> str:
    """The value's tokens by class: `\\d+ \\w+` for "5 hours"."""
    return "".join(
        NUMBER if token[0].isdecimal() else WORD if token[0].isalpha() else literal(token)
        for token in _TOKEN.findall(value)
    )


def shapes(values: Sequence[str]) -> list[tuple[str, float]]:
    """Expressions that all the values match, each with its cost."""
    if all(regex.fullmatch(NUMBER, value) for value in values):
        found = [(NUMBER, 0.0)]
        if all(value.isdecimal() and len(value) == len(values[0]) > 3 for value in values):
            found.append((rf"(?<!\d)\d{{{len(values[0])}}}(?!\d)", 0.15))
        return found
    if all(regex.fullmatch(rf"{NUMBER}(?: \d{{3}})*(?:[.,]\d+)?", value) for value in values):
        return [(r"\d+(?:[.,]\d+| \d{3}\b)*", 0.0)]
    found = []
    common = list(dict.fromkeys(map(shape_of, values)))
    if len(common) <= 1 + len(values) // 3 and all(each.count(WORD) <= 4 for each in common):
        is_rich = all(NUMBER in each for each in common)
        found.append(("|".join(sorted(common, key=len, reverse=True)), 0.3 if is_rich else 1.2))
    if not any(" " in value for value in values):
        found.append((r"\S+", 0.6))
    return found


def is_alike(value: str, examples: Sequence[str]) -> bool:
    """A lenient test: it is meant to tell a heading or a neighbour from a value."""
    if len(value) > 6 * max(map(len, examples)) + 60 or not any(map(str.isalnum, value)):
        return not all(any(map(str.isalnum, each)) for each in examples) and len(value) < 20
    if all(map(_is_numeric, examples)):
        room = max(sum(map(str.isalpha, each)) for each in examples)
        return any(map(str.isdecimal, value)) and sum(map(str.isalpha, value)) <= 2.5 * room + 5
    return _has_words(value) or not all(map(_has_words, examples))


def _is_numeric(value: str) -> bool:
    signs = [each.isdecimal() for each in value if each.isalnum()]
    return 0 < len(signs) <= 24 and (signs[0] or sum(signs) > 0.35 * len(signs))


def likenesses(values: Sequence[str]) -> Iterator[tuple[str, float]]:
    """Tests of a place's text that may tell a value from its neighbours, given one or more."""
    value = values[0]
    if value[0].isdecimal():
        yield r"^\d", 1.6
    elif not value[0].isalpha():
        yield f"^{literal(value[0])}", 1.4
    if any(map(str.isdecimal, value)):
        yield r"\d", 1.5
        if len(value) <= 40:
            yield f"^{shape_of(value)}$", 1.9
            for word in regex.findall(rf"{WORD}|[%\p{{Sc}}]", value)[:4]:
                stem = word.removesuffix("s") if len(word) > 3 else word
                yield rf"\d.*{literal(stem)}|{literal(stem)}.*\d", 1.8
    else:
        yield r"^\D*$", 2.2
    if _has_words(value):
        yield r"\p{L}", 1.7
        if not value.endswith(":"):
            yield r"[^:]$", 1.9


class Context(NamedTuple):
    """The text on one side of a value, and the part of it that is no other column's value."""

    text: str
    fixed: str


def offers(
    before: Context, value: str, after: Context, values: Sequence[str], split: str = ""
) -> Iterator[Offer]:
    """Cuts that may take the value out of its text. `values` are all the column's examples."""
    if not before.text and not after.text:
        yield Offer(Cut("", split), 0.3) if split else WHOLE
        return
    lefts, rights = list(_lefts(before, value)), list(_rights(after, value))
    if split and after.text:
        rights.append(_Edge("$", 0.1))  # the example's list may be cut short
    for left, right in product(lefts, rights):
        body = ".+" if right.is_far or right.expression == "$" else ".+?"
        cut = Cut(f"{left.expression}({body}){right.expression}", split)
        yield Offer(cut, 0.6 + left.cost + right.cost, left.is_telling or right.is_telling)
    for shape, cost in [] if split else shapes(values):
        for left, right in product([*lefts, _Edge("", 0.35)], [*rights, _Edge("", 0.1)]):
            cut = Cut(f"{left.expression}({shape}){right.expression}")
            total = 0.6 + cost + left.cost + right.cost
            yield Offer(cut, total, left.is_telling or right.is_telling)


def _lefts(context: Context, value: str) -> Iterator[_Edge]:
    prefix, tokens = context.text, _TOKEN.findall(context.fixed[-200:])
    if not prefix:
        yield _Edge("^", 0)
        return
    if context.fixed == prefix and len(tokens) <= 16:
        is_label, doubt = _has_words(prefix), 0.5 * bool(_VARYING.search(prefix))
        yield _Edge(f"^{_general(tokens)}", 0.1 * is_label + doubt, is_label and not doubt)
        yield _Edge(f"^(?:{_general(tokens)})?", 0.5 + doubt)
    marks = _TRAILING_MARKS.findall(context.fixed)[0]
    words = [index for index, token in enumerate(tokens) if token[0].isalnum()]
    for count, index in enumerate(reversed(words[-3:])):
        if _has_words(label := "".join(tokens[index:])):
            boundary = r"\b" if tokens[index].isascii() else ""
            cost = 0.15 if marks.strip() in (":", "：") else 0.3 + 0.4 * (len(label.strip()) < 3)
            yield _Edge(boundary + _general(tokens[index:]), cost + 0.05 * count, True)
    if unspaced := regex.search(rf"[{UNSPACED}]{{2}}\W*$", context.fixed):
        yield _Edge(literal(unspaced[0]), 0.35, True)
    for delimiter in _delimiters(marks, marks.lstrip(), marks[-2:], marks[-1:]):
        doubt = 0.7 * delimiter.isspace()
        mark, count = literal(delimiter), prefix.count(delimiter)
        if count == 1:
            yield _Edge(mark, 0.4 + doubt + 0.1 * delimiter.endswith(("(", "[")))
        elif count <= 6:
            yield _Edge(f"^(?>.*?{mark}){{{count}}}", 0.5 + doubt + 0.1 * count)
        if delimiter not in value:
            yield _Edge(f"^(?>.*{mark})", 0.45 + doubt)


def _rights(context: Context, value: str) -> Iterator[_Edge]:
    suffix, tokens = context.text, _TOKEN.findall(context.fixed[:200])
    if not suffix:
        yield _Edge("$", 0)
        return
    if context.fixed == suffix and len(tokens) <= 24:
        is_label, doubt = _has_words(suffix), 0.5 * bool(_VARYING.search(suffix))
        yield _Edge(f"{_general(tokens)}$", 0.1 + 0.15 * is_label + doubt, is_label and not doubt)
        yield _Edge(f"(?:{_general(tokens)})?$", 0.15 + 0.3 * is_label + doubt)
    marks = _LEADING_MARKS.findall(context.fixed)[0]
    words = [index for index, token in enumerate(tokens) if token[0].isalnum()]
    for count, index in enumerate(words[:2]):
        if _has_words(label := "".join(tokens[: index + 1])):
            cost = 0.3 + 0.05 * count + 0.3 * (len(label.strip()) < 3)
            doubt = 0.5 * bool(_VARYING.search(label))
            yield _Edge(_general(tokens[: index + 1]), cost + doubt, not doubt)
    for delimiter in _delimiters(marks, marks.rstrip(), marks[:2], marks[:1]):
        doubt = 0.7 * delimiter.isspace()
        mark, count = literal(delimiter), suffix.count(delimiter)
        yield _Edge(mark, 0.2 + doubt if delimiter.startswith(_CLOSERS) else 0.4 + doubt)
        yield _Edge(f"(?:{mark}|$)", 0.35 + doubt)
        # A long value is likelier than the short fields after it to hold the delimiter itself.
        cost = doubt + (0.3 if len(value) > len(suffix) and value.count(" ") > 1 else 0.45)
        if count == 1:
            yield _Edge(mark, cost, is_far=True)
            yield _Edge(f"(?:{mark}(?!.*{mark})|$)", cost + 0.02)
        elif count <= 4:
            yield _Edge(f"(?>{mark}.*?(?={mark}|$)){{{count}}}$", cost + 0.05 * count)


def _delimiters(*candidates: str) -> list[str]:
    """A bare hyphen or full stop would also cut inside a name, so its spaces stay with it."""
    whole = candidates[0]
    usable = [each for each in candidates if each and (each == whole or each not in "-.' ")]
    return list(dict.fromkeys(usable))


def separators(text: str, values: Sequence[str], start: int) -> tuple[list[str], int] | None:
    """What parts the values of a list that begins at `start` of one text, and where it ends."""
    found, end = [], start + len(values[0])
    for value in values[1:]:
        following = text.find(value, end + 1, end + len(value) + 8)
        if following < 0:
            return None
        found.append(text[end:following])
        end = following + len(value)
    return found, end


def splitter(found: Sequence[str]) -> str:
    return "|".join(map(literal, sorted(set(found), key=lambda each: (-len(each), each))))
