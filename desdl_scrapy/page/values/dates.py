"""Dates as ISO 8601 text, no more exact than the page was.

Figures and English are read here. dateparser, which costs a thousand times as much, reads the rest.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, time
from email.utils import parsedate_to_datetime
from functools import lru_cache
from typing import Any

from desdl_scrapy.page.values.locales import plain_forms, subtags

_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {"sept": 9} | {
    spelling: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for spelling in (name, name[:3])
}
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_YEAR = r"(?P<year>[12]\d{3})"
_WHOLE_DATES = [
    re.compile(rf"(?ai)(?<!\d){pattern}(?!\d)")
    for pattern in (
        rf"{_YEAR}(?P<mark>[-/.]) ?(?P<month>\d\d?)(?P=mark) ?(?P<day>\d\d?)",
        r"(?P<year>\d{1,4}) ?[年년] ?(?P<month>\d\d?) ?[月월] ?(?P<day>\d\d?) ?(?=[日일号號])",
        rf"{_DAY}(?: of)?[-/ ]?{_MONTH},?[-/ ]?{_YEAR}",
        rf"(?P<day>\d\d?)-{_MONTH}-(?P<year>\d\d)",
        rf"\b{_MONTH} ?{_DAY}(?:, ?| ){_YEAR}",
        rf"\b{_MONTH} {_DAY}, '?(?P<year>\d\d)$",
        rf"^{_YEAR}(?P<month>\d\d)(?P<day>\d\d)(?=$|T)",
    )
]
_MONTHS_ALONE = [
    re.compile(rf"(?ai){pattern}")
    for pattern in (
        rf"(?:\D*\b)?{_MONTH},? {_YEAR}\D*",
        rf"{_YEAR} ?[-/年년] ?(?P<month>\d\d?) ?[月월]?",
        rf"(?P<month>\d\d?)[-/.]{_YEAR}",
    )
]
_FIGURES = re.compile(r"(?<![\d./-])(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![./-]?\d)")
_TIME = re.compile(
    r"""(?xi)
    (?P<cjk_half>[上下]午|午[前後]|오[전후])?[ ]?
    (?<![\d:+])(?P<hour>\d\d?)(?=:\d\d|[ ]?[ap]\.?m\b)
    (?::(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?)?
    (?:[ ]?(?P<half>[ap])\.?m\b\.?)?
    (?:[ ]?(?P<utc>Z|UTC|GMT)\b)?
    (?:(?P<offset>[-+](?:0\d|1[0-4]):?(?:00|30|45)|[ ][-+]\d{4}|[ ]\+\d\d:\d\d)(?!\d))?"""
)
# RFC 822, which feeds use, fixes the meaning of North America's names for zones.
_FEED_DATE = re.compile(r"\w{3}, \d\d? \w{3} \d{4} \d\d:\d\d(?::\d\d)? [ECMP][SD]T")
_SPELT_OUT = re.compile(
    r"(?<!\d)\d\d?(?:\.|er|º)? (?:de )?[^\W\d]{3,}\.?,? (?:del? )?[12]\d{3}(?!\d)"
)
_RANGE_START = re.compile(r"(?<![\d:])\d\d?(?:st|nd|rd|th|\.)? ?(?:-|to|&|and) ?$")
_WORD = re.compile(r"[^\W\d]{3}")
_AGO = re.compile(r"(?i)\b(?:(?:(?:\d+|an?) [a-z]+,? )+ago|(?<=: )(?:yesterday|today))\b")
_DURATION = re.compile(r"\d+ ?[^\W\d]+(?<![前后後전])")
_TIMESTAMP = re.compile(r"(1\d{9})(?:\d{3})?")
_YEAR_ALONE = re.compile(r"\(?([12]\d{3})[)年]?")
_MAX_LENGTH = 500
_MAX_WORDS_LENGTH = 80
_ERAS = {"民國": 1911, "昭和": 1925, "平成": 1988, "令和": 2018}
_BUDDHIST_EPOCH = 543
_THAI_YEARS = range(2400, 2700)


def read_date(text: str, language: str = "", order: Callable[[], str] = str) -> str | None:
    """None where there is no date, or several, or one that can be read in two ways.

    `order` gives DMY, MDY, YMD or nothing. It is called only for a date such as 01/02/2024.
    """
    if len(text := plain_forms(text)) > _MAX_LENGTH:
        return None
    if _FEED_DATE.fullmatch(text):
        with suppress(ValueError):
            return parsedate_to_datetime(text).isoformat()
    if found := list(_whole_dates(text, order)):
        days = {day for day, _ in found}
        start, end = found[0][1]
        if len(days) > 1 or _RANGE_START.search(text, 0, start) or (day := days.pop()) is None:
            return None
        return day.isoformat() + _time_in(f"{text[:start]} {text[end:]}")
    if year := _YEAR_ALONE.fullmatch(text):
        return year[1]
    if seconds := _TIMESTAMP.fullmatch(text):
        return datetime.fromtimestamp(int(seconds[1]), UTC).isoformat()
    for pattern in _MONTHS_ALONE:
        if month := pattern.fullmatch(text):
            first = _date(int(month["year"]), _month(month["month"]), 1)
            return first.isoformat()[:7] if first else None
    return _in_words(text, subtags(language)[0])


def order_shown(text: str) -> str:
    """DMY or MDY, if the dates in some text that have only one reading all agree on it."""
    orders: set[str] = set()
    for first, _, second, year in _FIGURES.findall(plain_forms(text)):
        if len(year) == 4 and len(readings := _readings(first, second, year)) == 1:
            orders.update(readings)
    return orders.pop() if len(orders) == 1 else ""


def _whole_dates(
    text: str, order: Callable[[], str]
) -> Iterator[tuple[date | None, tuple[int, int]]]:
    """Each thing shaped like a date, with its span. None is one that cannot be read."""
    for pattern in _WHOLE_DATES:
        for found in pattern.finditer(text):
            year = _year(found["year"], text)
            yield _date(year, _month(found["month"]), int(found["day"])), found.span()
    for found in _FIGURES.finditer(text):
        yield _settle(found, order), found.span()


def _settle(figures: re.Match[str], order: Callable[[], str]) -> date | None:
    first, mark, second, last = figures.groups()
    if len(last) == 2 and order() == "YMD":
        return _date(_year(first), int(second), int(last))
    readings = _readings(first, second, last)
    if len(set(readings.values())) == 1:
        return readings.popitem()[1]
    return readings.get("DMY" if mark == "." else order())


def _readings(first: str, second: str, year: str) -> dict[str, date]:
    both = {
        "DMY": _date(_year(year), int(second), int(first)),
        "MDY": _date(_year(year), int(first), int(second)),
    }
    return {order: day for order, day in both.items() if day}


def _year(figures: str, text: str = "") -> int:
    year = int(figures)
    if len(figures) < 4 and (era := next((name for name in _ERAS if name in text), None)):
        return year + _ERAS[era]
    if len(figures) == 3:  # Taiwan's, with the era left unsaid
        return year + _ERAS["民國"]
    if len(figures) <= 2:
        return year + (2000 if year < 69 else 1900)  # as POSIX has it
    return year - _BUDDHIST_EPOCH if year in _THAI_YEARS else year


def _month(written: str) -> int:
    return _MONTHS.get(written.lower()) or int(written)


def _date(year: int, month: int, day: int) -> date | None:
    with suppress(ValueError):
        return date(year, month, day)
    return None


def _time_in(text: str) -> str:
    """The time of day as the end of an ISO date, or nothing."""
    if not (found := _TIME.search(text)):
        return ""
    hour = int(found["hour"])
    if half := found["half"] or found["cjk_half"]:
        hour = hour % 12 + (12 if half in ("p", "P", "下午", "午後", "오후") else 0)
    offset = (found["offset"] or "").strip()
    if offset.startswith("-") and ":" in offset and not (found["second"] or text.startswith(" T")):
        offset = ""  # 10:00-12:00 is from ten to twelve
    zone = offset or ("Z" if found["utc"] else "")
    with suppress(ValueError):
        clock = f"{hour:02}:{found['minute'] or '00'}:{found['second'] or '00'}{zone}"
        return f"T{time.fromisoformat(clock).isoformat()}"
    return ""


def _in_words(text: str, language: str) -> str | None:
    if spelt := _SPELT_OUT.findall(text):
        if len(set(spelt)) > 1 or _RANGE_START.search(text, 0, text.index(spelt[0])):
            return None
        day = _absolute(spelt[0], language)
        return day and day + _time_in(text)
    if len(text) > _MAX_WORDS_LENGTH or not any(map(str.isalpha, text)):
        return None
    if re.search(r"\d{4}", text):
        day = _absolute(text, language) if _WORD.search(text) else None
        return day + _time_in(text) if day and day.count("-") == 2 else day
    if _DURATION.fullmatch(text):  # dateparser takes "2 years" for two years ago
        return None
    phrase = ago[0] if (ago := _AGO.search(text)) else text
    relative = _parser(language, "relative-time").get_date_data(phrase).date_obj
    return relative.date().isoformat() if relative else None


@lru_cache(maxsize=4096)
def _absolute(text: str, language: str) -> str | None:
    """The page's language and English are tried first, as trying all of them is slow."""
    for languages in (language, None):
        found = _parser(languages, "absolute-time").get_date_data(text)
        if day := found.date_obj:
            written: str = day.date().isoformat()
            has_day = day.day in map(int, re.findall(r"\d+", text))  # or it has borrowed today's
            return written if found.period == "day" and has_day else written[:7]
    return None


@lru_cache(maxsize=64)
def _parser(language: str | None, kind: str) -> Any:
    from dateparser.data.languages_info import language_order
    from dateparser.date import DateDataParser

    known = [each for each in dict.fromkeys([language, "en"]) if each in language_order]
    return DateDataParser(
        languages=None if language is None else known,
        use_given_order=language is not None,
        settings={"PARSERS": [kind], "REQUIRE_PARTS": ["month", "year"]},
    )
