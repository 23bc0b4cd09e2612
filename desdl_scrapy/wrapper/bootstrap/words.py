"""Text as words, so that two spellings of one value can be compared."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

import regex
from rapidfuzz import fuzz

from desdl_scrapy.page.folding import UNSPACED_SCRIPTS, fold_text, plain_digits
from desdl_scrapy.page.values.numbers import numerals

Words = tuple[str, ...]
Extent = tuple[int, int]

# Scripts that put no spaces between words are compared character by character.
_WORD = regex.compile(
    rf"(?V1)\d+(?:[.,]\d+)*|[[\p{{L}}\p{{M}}]--[{UNSPACED_SCRIPTS}]]+|[{UNSPACED_SCRIPTS}]"
    r"|\p{Sc}+|\p{So}+"
)
_ASCII_WORD = re.compile(r"\d+(?:[.,]\d+)*|[A-Za-z]+|\$+")  # the same, several times as fast
_LABEL = re.compile(r"(?:[^\W\d_][^:：]{0,24}(?:: |：)|[Bb]y:? |[:：|•·–-] )\s*(?=\S)")
_ASIDE = re.compile(r" ?[(\[][^()\[\]]*[)\]]")


def words_of(text: str) -> Words:
    """Without case, accents or punctuation, and with each number in one spelling."""
    return tuple(map(_fold, (_ASCII_WORD if text.isascii() else _WORD).findall(text)))


def extents_of(text: str) -> list[Extent]:
    """Where each of `words_of` stands."""
    return [word.span() for word in (_ASCII_WORD if text.isascii() else _WORD).finditer(text)]


@lru_cache(maxsize=100_000)
def _fold(word: str) -> str:
    if word[0].isdecimal():
        word = plain_digits(word)
        number = None if word.isdecimal() else numerals(word)[0].value()
        return word if number is None else number_key(number)
    if word.isascii():
        return word.lower()
    return fold_text(word) or word


def number_key(number: float) -> str:
    return str(number).removesuffix(".0")


def label_length(text: str) -> int:
    """How much of a text's start is a label, as in "Publisher: Zebra" and "by Fern Michaels"."""
    label = _LABEL.match(text)
    return label.end() if label else 0


def without_asides(text: str) -> str:
    return _ASIDE.sub("", text) or text


def runs(part: Words, whole: Words) -> Iterator[int]:
    """The indexes at which one sequence of words stands in another."""
    return (
        index
        for index, word in enumerate(whole)
        if word == part[0] and whole[index : index + len(part)] == part
    )


def likeness(wanted: Words, seen: Words, weigh: Callable[[str], float]) -> float:
    """From 0 to 1, in any order of words. A word that is lacking costs more than one too many."""
    spare = list(seen)
    lacking = []
    shared = 0.0
    for word in wanted:
        if word in spare:
            spare.remove(word)
            shared += weigh(word)
        else:
            lacking.append(word)
    lost = 0.0
    for word in lacking:
        if other := _respelling(word, spare):
            spare.remove(other)
            shared += 0.7 * weigh(word)
            lost += 0.1 * weigh(word)
        else:
            lost += weigh(word)
    share = shared and shared / (shared + 0.65 * lost + 0.35 * sum(map(weigh, spare)))
    # Long titles are worded freely, and many words in common are no accident.
    return share + (1 - share) * min(share, shared / 12)


def _respelling(word: str, others: Sequence[str]) -> str:
    """An initial, an abbreviation or a slip of the pen. A number has none."""
    if word.isalpha():
        for other in others:
            if other[0] == word[0] and (
                other.startswith(word) or word.startswith(other) or fuzz.ratio(word, other) >= 80
            ):
                return other
    return ""
