"""Dates as ISO 8601 text, no more exact than the page was.

dateparser reads the words. This module does what it lacks: it finds a date among other words,
counts eras, settles whether the day comes first, and refuses ranges and missing parts.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, time
from email.utils import parsedate_to_datetime
from typing import NamedTuple

import regex

from desdl_scrapy.page.folding import plain_forms
from desdl_scrapy.page.values.date_words import absolute, relative
from desdl_scrapy.page.values.locales import subtags
from desdl_scrapy.page.values.times import time_in
from desdl_scrapy.page.values.unreadable import Reason, UnreadableError

_MAX_LENGTH = 500
_MAX_PHRASE_LENGTH = 80

_ISO = re.compile(r"[12]\d{3}(-?)\d\d\1\d\d(?:T[\d:.,+Z-]+| \d\d:\d\d(?::[\d:.,+Z-]+)?)?")
# RFC 822, which feeds use, fixes the meaning of North America's names for zones.
_FEED_DATE = re.compile(r"\w{3}, \d\d? \w{3} \d{4} \d\d:\d\d(?::\d\d)? [ECMP][SD]T")
_TIMESTAMP = re.compile(r"(1\d{9})(?:\d{3})?")
_YEAR_ALONE = re.compile(r"\(?([12]\d{3})[)年]?")
_MONTH_ALONE = re.compile(r"([12]\d{3}) ?[-/年년] ?(\d\d?) ?[月월]?|(\d\d?)[-/.]([12]\d{3})")

_YEAR_FIRST = re.compile(
    r"(?<!\d)(?:([12]\d{3})([-/.]) ?(\d\d?)\2 ?(\d\d?)(?!\d)\.?"
    r"|(\d{1,4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?)(?: ?[日일号號]|$))"
)
_YEAR_LAST = re.compile(r"(?<![\d./-])(\d\d?) ?([-/.]) ?(\d\d?) ?\2 ?(\d{4}|\d\d)(?![./-]?\d)")
_WORD = r"(?:[\p{L}\p{M}]++(?:\.[\p{L}\p{M}]++)?\.?)"
_DAY = r"(?<![\d:.])\d\d?(?:st|nd|rd|th|er|º|\.)?"
_WITH_MONTH_NAME = regex.compile(
    rf"""(?xi)
      {_DAY} (?:[ ](?:of|de))? [-/ ]? {_WORD} ,? (?:[ ]del?)? [-/ ]? (?P<year>[12]\d{{3}}) (?!\d)
    | \b{_WORD} [ ]? {_DAY} (?:,[ ]?|[ ]) (?P<year>[12]\d{{3}}) (?!\d)
    | (?<!\d)\d\d? - {_WORD} - (?P<year>\d\d) (?!\d)
    | \b{_WORD} [ ]{_DAY} ,[ ]'? (?P<year>\d\d) $
    | {_DAY} [ ] (?=\p{{Thai}}){_WORD} [ ] (?P<year>\d\d) (?![\d:.])"""
)
_MONTH_NAME_AND_YEAR = regex.compile(rf"\b{_WORD},? (?:de )?[12]\d{{3}}")
_UNTIL = r" ?(?:[-~&]|\b(?:to|and|until|bis|au|al|tot|по)\b) ?"
_DAY_BEFORE_RANGE = regex.compile(rf"(?i)(?<![\d:])\d\d?(?:st|nd|rd|th|er|\.)?{_UNTIL}$")
_NAME_BEFORE_RANGE = regex.compile(rf"(?i)\b(?:\d\d?\.? )?({_WORD}){_UNTIL}$")
_DAY_AFTER_RANGE = regex.compile(r"(?:[-~]| ?[~至] ?)(?:\d\d? ?[月/.] ?)?\d\d?(?: ?[日일]|$)")
_DAYS_APART = regex.compile(rf"(?i)(?<![\d:])\d\d?(?:st|nd|rd|th)?{_UNTIL}\d\d?(?![\d:])")
_AGO = re.compile(r"(?i)\b(?:(?:(?:\d+|an?) [a-z]+,? )+ago|(?<=: )(?:yesterday|today))\b")
_DURATION = re.compile(r"\d+ ?[^\W\d]+(?<![前后後전])")

_ERAS = {"明治": 1867, "大正": 1911, "昭和": 1925, "平成": 1988, "令和": 2018, "民國": 1911}
_ERA_YEAR = re.compile(rf"({'|'.join(_ERAS)}) ?(\d{{1,3}}(?!\d)|元)")
_BUDDHIST_EPOCH = 543
_BUDDHIST_YEAR = re.compile(r"(?:พ\.?ศ\.? ?)?(?<![\d+])(2[4-6]\d\d)(?!\d)")
_HIJRI_YEAR = re.compile(r"(?<!\d)1[34]\d\d(?!\d)")
_ARABIC_SCRIPT = re.compile("[\u0600-\u06ff]")


class _Found(NamedTuple):
    """A day, where it is written, and the language of its month's name."""

    day: date
    start: int
    end: int
    language: str


def parse_date(text: str, language: str = "", order: Callable[[], str] = str) -> str:
    """Raises UnreadableError where there is no date, or several, or one with two readings.

    `order` gives DMY, MDY, YMD or nothing. It is called only for a date such as 01/02/2024.
    """
    language = subtags(language)[0]
    is_arabic_script = language in ("ar", "fa", "ps", "ur") or _ARABIC_SCRIPT.search(text)
    if len(text := plain_forms(text)) > _MAX_LENGTH:
        raise UnreadableError(Reason.TOO_LONG)
    if is_arabic_script and _HIJRI_YEAR.search(text):
        raise UnreadableError(Reason.CALENDAR)
    if language == "th" or not text.isdecimal():
        text = _in_common_era(text)
    with suppress(ValueError):
        if standard := _in_standard_form(text):
            return standard
    found = [*_in_figures(text, language, order), *_with_month_names(text, language)]
    if not found:
        return _as_one_phrase(text, language)
    if len({each.day for each in found}) > 1:
        raise UnreadableError(Reason.SEVERAL_DATES)
    day, start, end, language = found[0]
    if _ends_range(text[:start], language) or _DAY_AFTER_RANGE.match(text, end):
        raise UnreadableError(Reason.RANGE)
    rest = f"{text[:start]} {text[end:].removeprefix('T')}".strip()
    return _iso(day, time_in(rest, language) if rest else None)


def order_shown(text: str) -> str:
    """DMY or MDY, if the dates in some text that have only one reading all agree on it."""
    orders: set[str] = set()
    for first, _, second, year in _YEAR_LAST.findall(plain_forms(text)):
        if len(year) == 4 and len(readings := _readings(first, second, int(year))) == 1:
            orders.update(readings)
    return orders.pop() if len(orders) == 1 else ""


def _iso(day: date, clock: time | None) -> str:
    return day.isoformat() if clock is None else f"{day}T{clock.isoformat()}"


def _in_common_era(text: str) -> str:
    text = _ERA_YEAR.sub(lambda era: str(_ERAS[era[1]] + int(era[2].replace("元", "1"))), text)
    return _BUDDHIST_YEAR.sub(lambda year: str(int(year[1]) - _BUDDHIST_EPOCH), text)


def _in_standard_form(text: str) -> str | None:
    """Raises ValueError."""
    if _ISO.fullmatch(text):
        moment = datetime.fromisoformat(text).replace(microsecond=0)
        return moment.isoformat() if len(text) > 10 else moment.date().isoformat()
    if _FEED_DATE.fullmatch(text):
        return parsedate_to_datetime(text).isoformat()
    if seconds := _TIMESTAMP.fullmatch(text):
        return datetime.fromtimestamp(int(seconds[1]), UTC).isoformat()
    if month := _MONTH_ALONE.fullmatch(text):
        return date(int(month[1] or month[4]), int(month[2] or month[3]), 1).isoformat()[:7]
    year = _YEAR_ALONE.fullmatch(text)
    return year[1] if year else None


def _in_figures(text: str, language: str, order: Callable[[], str]) -> Iterator[_Found]:
    for found in _YEAR_FIRST.finditer(text):
        year, month, day = (each for each in found.groups() if each and each.isdecimal())
        if not (whole := _date(_year(year, language), int(month), int(day))):
            raise UnreadableError(Reason.NO_SUCH_DAY)
        yield _Found(whole, *found.span(), language)
    for found in _YEAR_LAST.finditer(text):
        yield _Found(_in_order(found, language, order), *found.span(), language)


def _in_order(figures: re.Match[str], language: str, order: Callable[[], str]) -> date:
    first, mark, second, last = figures.groups()
    readings = _readings(first, second, _year(last, language))
    if len(last) == 2 and order() == "YMD":
        day = _date(_year(first, language), int(second), int(last))
        readings = {"YMD": day} if day else {}
    if not readings:
        raise UnreadableError(Reason.NO_SUCH_DAY)
    if len(set(readings.values())) == 1:
        return readings.popitem()[1]
    if not (day := readings.get("DMY" if mark == "." else order())):
        raise UnreadableError(Reason.DAY_OR_MONTH)
    return day


def _readings(first: str, second: str, year: int) -> dict[str, date]:
    both = {
        "DMY": _date(year, int(second), int(first)),
        "MDY": _date(year, int(first), int(second)),
    }
    return {order: day for order, day in both.items() if day}


def _date(year: int, month: int, day: int) -> date | None:
    with suppress(ValueError):
        return date(year, month, day)
    return None


def _year(figures: str, language: str) -> int:
    year = int(figures)
    if len(figures) == 3:  # Taiwan's, with the era left unsaid
        return year + _ERAS["民國"]
    if len(figures) > 3:
        return year
    if language == "th" and year + 2500 - _BUDDHIST_EPOCH >= 2000:
        return year + 2500 - _BUDDHIST_EPOCH
    return year + (2000 if year < 69 else 1900)  # as POSIX has it


def _with_month_names(text: str, language: str) -> Iterator[_Found]:
    position = 0
    while found := _WITH_MONTH_NAME.search(text, position):
        is_thai = regex.search(r"\p{Thai}", found[0])
        year = _year(found["year"], "th" if is_thai else language)
        day_and_month = text[found.start() : found.start("year")].rstrip("'")
        parsed = absolute(f"{day_and_month}{year}", language)
        if parsed and parsed.period == "day" and _has_number(found[0], parsed.moment.day):
            yield _Found(parsed.moment.date(), *found.span(), parsed.language)
        position = found.end()


def _ends_range(before: str, language: str) -> bool:
    """Whether the text before a date is the start of a range: "3-", "3 March to" or "March -"."""
    if _DAY_BEFORE_RANGE.search(before):
        return True
    name = _NAME_BEFORE_RANGE.search(before)
    parsed = name and absolute(f"{name[1]} 2000", language, in_any_language=False)
    return bool(parsed and parsed.period == "month")


def _as_one_phrase(text: str, language: str) -> str:
    """A date in some other order, a month, or a time from now."""
    if len(text) > _MAX_PHRASE_LENGTH or not any(map(str.isalpha, text)):
        raise UnreadableError(Reason.NO_DATE)
    if not re.search(r"\d{4}", text):
        phrase = ago[0] if (ago := _AGO.search(text)) else text
        # dateparser takes "2 years" for two years ago.
        if _DURATION.fullmatch(text) or not (day := relative(phrase, language)):
            raise UnreadableError(Reason.NO_DATE)
        return day.isoformat()
    month = _MONTH_NAME_AND_YEAR.search(text)
    if _DAYS_APART.search(text) or (month and _ends_range(text[: month.start()], language)):
        raise UnreadableError(Reason.RANGE)
    if month and len(re.findall(r"\d+", text)) == 1:
        parsed = absolute(month[0], language)
    else:
        # In some language or other, even "2014 ME 2" is a date.
        has_word = not text.isascii() or bool(re.search(r"[A-Za-z]{3}", text))
        parsed = absolute(text, language, in_any_language=has_word)
    if not parsed or parsed.period not in ("time", "day", "month"):
        raise UnreadableError(Reason.NO_DATE)
    day = parsed.moment.date()
    without_clock = re.sub(r"\d\d?(?::\d\d)+", "", text)
    if parsed.period == "month" or not _has_number(without_clock, day.day):
        return day.isoformat()[:7]
    rest = text.replace(str(day.year), "", 1)
    return _iso(day, time_in(rest, parsed.language) if parsed.period == "time" else None)


def _has_number(text: str, number: int) -> bool:
    """False for a day that dateparser has borrowed from today."""
    return number in map(int, re.findall(r"\d+", text))
