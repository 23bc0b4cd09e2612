"""The shapes of values: what examples have in common, told by classes of tokens."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import regex
from rapidfuzz.distance import Levenshtein

from desdl_scrapy.wrapper.weights import WEIGHTS

NUMBER = r"\d+(?:[.,]\d+)*"
_WORD = r"[\p{L}\p{M}]+"
TOKEN = regex.compile(rf"{NUMBER}|{_WORD}|.", regex.DOTALL)

DATE = (
    r"\p{L}{3,}\.? \d\d?\p{L}{0,2},? \d{4}|\b\d\d?\p{L}{0,2}\.? \p{L}{3,}\.?,? \d{4}"
    r"|\b(?:\d{4}|\d\d?)[-/.]\d\d?[-/.](?:\d{4}|\d\d?)\b"
)
_AMOUNT = regex.compile(
    r"(?:[^\d]{0,3}\p{Sc} ?|[A-Z]{3} )?\d{1,7}(?:[.,' ]\d{2,3})*(?:[.,]\d)?(?: ?\D{1,3})?"
)


def literal(text: str) -> str:
    return regex.sub(r"[\\.^$*+?{}\[\]|()]", r"\\\g<0>", text)


def has_words(text: str) -> bool:
    return any(map(str.isalpha, text))


def has_digits(text: str) -> bool:
    return any(map(str.isdecimal, text))


def _shape_of(value: str) -> str:
    """The value's tokens by class: `\\d+ \\w+` for "5 hours"."""
    return "".join(
        NUMBER if token[0].isdecimal() else _WORD if token[0].isalpha() else literal(token)
        for token in TOKEN.findall(value)
    )


def shapes(values: Sequence[str]) -> list[tuple[str, float]]:
    """Expressions that all the values match, each with its cost."""
    if all(regex.fullmatch(NUMBER, value) for value in values):
        found = [(NUMBER, 0.0)]
        if all(value.isdecimal() and len(value) == len(values[0]) > 3 for value in values):
            found.append((rf"(?<!\d)\d{{{len(values[0])}}}(?!\d)", WEIGHTS.counted_digits))
        return found
    if all(regex.fullmatch(rf"{NUMBER}(?: \d{{3}})*(?:[.,]\d+)?", value) for value in values):
        return [(r"\d+(?:[.,]\d+| \d{3}\b)*", 0.0)]
    found = [(DATE, 0.0)] if all(regex.fullmatch(DATE, value) for value in values) else []
    common = list(dict.fromkeys(map(_shape_of, values)))
    if len(common) <= 1 + len(values) // 3 and all(each.count(_WORD) <= 4 for each in common):
        is_rich = all(NUMBER in each for each in common)
        cost = WEIGHTS.figure_shape if is_rich else WEIGHTS.word_shape
        found.append(("|".join(sorted(common, key=len, reverse=True)), cost))
    if not any(" " in value for value in values):
        found.append((r"\S+", WEIGHTS.one_token))
    return found


def is_alike(value: str, examples: Sequence[str]) -> bool:
    """A lenient test: it is meant to tell a heading or a neighbour from a value."""
    if len(value) > 6 * max(map(len, examples)) + 60 or not any(map(str.isalnum, value)):
        return not all(any(map(str.isalnum, each)) for each in examples) and len(value) < 20
    if all(map(_is_numeric, examples)):
        room = max(sum(map(str.isalpha, each)) for each in examples)
        return has_digits(value) and sum(map(str.isalpha, value)) <= 2.5 * room + 5
    return has_words(value) or not all(map(has_words, examples))


def is_amount(value: str) -> bool:
    """Whether a value is one number, with at most a currency or a short unit beside it."""
    return _AMOUNT.fullmatch(value) is not None


def has_set_form(values: Sequence[str]) -> bool:
    """Whether the values are amounts or dates, which no row writes in a way of its own."""
    return all(is_amount(value) or regex.fullmatch(DATE, value) for value in values)


def are_figures(values: Sequence[str]) -> bool:
    """Whether the values are codes, dates or amounts, whose outline says what they are."""
    return all(len(value) < 60 and has_digits(value) for value in values)


def distance(value: str, examples: Sequence[str]) -> float:
    """From 0 to 1: how far a value's outline is from the nearest example's."""
    own = _outline(value)
    return min(Levenshtein.normalized_distance(own, _outline(each)) for each in examples)


@lru_cache(maxsize=10_000)
def _outline(value: str) -> str:
    """The value with 9 for each number and a for each run of words: "a9,9" for "May 4, 2021"."""
    wordless = regex.sub(r"[\p{L}\p{M}][\p{L}\p{M} ]*", "a", value)
    return regex.sub(r"\d+", "9", wordless).replace(" ", "")


def _is_numeric(value: str) -> bool:
    signs = [each.isdecimal() for each in value if each.isalnum()]
    return 0 < len(signs) <= 24 and (signs[0] or sum(signs) > 0.35 * len(signs))


def likenesses(value: str) -> Iterator[tuple[str, float]]:
    """Tests of a place's text that may tell a value from its neighbours."""
    if value[0].isdecimal():
        yield r"^\d", WEIGHTS.starts_with_digit
    elif not value[0].isalpha():
        yield f"^{literal(value[0])}", WEIGHTS.starts_with_sign
    if has_digits(value):
        yield r"\d", WEIGHTS.has_digit
        if len(value) <= 40:
            yield f"^{_shape_of(value)}$", WEIGHTS.has_shape
            for word in regex.findall(rf"{_WORD}|[%\p{{Sc}}]", value)[:4]:
                stem = word.removesuffix("s") if len(word) > 3 else word
                yield rf"\d.*{literal(stem)}|{literal(stem)}.*\d", WEIGHTS.has_unit
    else:
        yield r"^\D*$", WEIGHTS.has_no_digit
    if has_words(value):
        yield r"\p{L}", WEIGHTS.has_letter
        if not value.endswith(":"):
            yield r"[^:]$", WEIGHTS.is_no_label
