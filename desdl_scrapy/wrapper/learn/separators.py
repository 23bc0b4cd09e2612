"""Finds what parts the items of a list that is written as one text."""

from collections.abc import Sequence

import regex

from desdl_scrapy.wrapper import names
from desdl_scrapy.wrapper.learn.lesson import ColumnLesson
from desdl_scrapy.wrapper.learn.occurrences import Occurrence
from desdl_scrapy.wrapper.learn.shapes import literal

_NAME = regex.compile(r"\p{Lu}\S*(?: \S+){0,2} \p{Lu}\S+")  # of a person
_CONJUNCTIONS = (" and ", " und ", " et ", " og ", " och ")


def split_expression(lesson: ColumnLesson, seed: Occurrence) -> str:
    """The expression to split by, from the lists in places like the seed. Blank for none."""
    lists = {row: marks for row in lesson.frame.marked if (marks := row.marks.get(lesson.key))}
    found: list[str] = []
    for row, marks in lists.items():
        values = [mark.value for mark in marks]
        similar = (each for each in lesson.occurrences(row, marks[0]) if each.is_like(seed))
        joined = filter(None, (separators(s.place.text, values, s.start) for s in similar))
        found += next(joined, ([], 0))[0]
    if " " in found and any(" " in value for value in lesson.values):
        return ""
    is_single = all(len(marks) == 1 for marks in lists.values())
    every = set(_with_likely_separators(found, lesson, seed, is_single))
    longest_first = sorted(every, key=lambda each: (-len(each), each))
    return "|".join(r", |,$" if each == ", " else literal(each) for each in longest_first)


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


def _with_likely_separators(
    found: list[str], lesson: ColumnLesson, seed: Occurrence, is_single: bool
) -> list[str]:
    """Adds what other pages may part the items with. `is_single` says that no example has two."""
    values = lesson.values
    is_terse = all("," not in value and value.count(" ") < 4 for value in values)
    is_item = seed.is_whole and seed.place.element.tag in ("a", "li")
    if is_single and is_terse and not is_item and _may_be_joined(seed):
        found = [", "]
    is_byline = names.resembles("authors writers byline", lesson.key.name)
    if found and is_byline and all(map(_NAME.fullmatch, values)):
        found = [*found, ", ", *_CONJUNCTIONS]
    # Short items that one page parts with commas, another may part with semicolons.
    is_open = ", " in found and is_terse and not any(";" in value for value in values)
    return [*found, *[";"] * is_open]


def _may_be_joined(seed: Occurrence) -> bool:
    """Structured data writes its lists as arrays. Only keywords are one text there."""
    reading = seed.place.reading
    return (
        names.resembles(reading.detail, "keywords tags") if reading.is_data else not reading.is_link
    )
