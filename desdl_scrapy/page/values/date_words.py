"""Names of months, times of day and phrases such as "3 days ago", which dateparser reads.

It is loaded only when a text needs it, and its answers are kept, as each costs a millisecond.
"""

from contextlib import suppress
from datetime import date, datetime
from functools import lru_cache
from typing import Any, NamedTuple

_ENGLISH_FORMATS = ("%d %B %Y", "%d %b %Y", "%B %d, %Y", "%b %d, %Y")


class Parsed(NamedTuple):
    """dateparser fills in what the text lacks from today. `period` says how much the text had."""

    moment: datetime
    period: str  # "time", "day", "month" or longer
    language: str


@lru_cache(maxsize=4096)
def absolute(text: str, language: str, *, in_any_language: bool = True) -> Parsed | None:
    """The page's language and English are tried first, as trying all of them is slow."""
    for written in _ENGLISH_FORMATS:
        with suppress(ValueError):
            return Parsed(datetime.strptime(text, written), "day", language)
    for languages in (language, None) if in_any_language else (language,):
        with suppress(OverflowError, ValueError):
            found = _parser(languages, "absolute-time").get_date_data(text)
            if found.date_obj:
                return Parsed(found.date_obj, found.period, found.locale.partition("-")[0])
    return None


def relative(text: str, language: str) -> date | None:
    with suppress(OverflowError, ValueError):
        if moment := _parser(language, "relative-time").get_date_data(text).date_obj:
            return date(moment.year, moment.month, moment.day)
    return None


@lru_cache(maxsize=64)
def _parser(language: str | None, kind: str) -> Any:
    from dateparser.data.languages_info import language_order
    from dateparser.date import DateDataParser

    spelt = "nb" if language == "no" else language
    known = [each for each in dict.fromkeys([spelt, "en"]) if each in language_order]
    return DateDataParser(
        languages=None if language is None else known,
        use_given_order=language is not None,
        settings={
            "PARSERS": [kind],
            "REQUIRE_PARTS": ["month", "year"],
            "RETURN_TIME_AS_PERIOD": True,
        },
    )
