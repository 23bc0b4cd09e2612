"""The time of day that stands beside a date. It is found here, and dateparser reads it."""

import re
from collections.abc import Iterator
from datetime import time

from desdl_scrapy.page.values.date_words import absolute

_HALF = r"[ap]m\b"
_HOUR = r"(?<![\d:.,$£€])(?:[01]?\d|2[0-3])"
# Spellings that dateparser lacks, or takes only in some languages, as 14:20 and 2pm.
_RESPELLINGS = [
    (re.compile(pattern, re.IGNORECASE), plain)
    for pattern, plain in (
        (r"(?<=\d) ?([ap])\.? ?m\b\.?", r"\1m"),
        (rf"({_HOUR}) ?[hu] ?([0-5]\d)(?:min)?\b", r"\1:\2"),
        (rf"({_HOUR})[.:]([0-5]\d) ?(?:h|hrs|uhr|uur)\b", r"\1:\2"),
        (rf"({_HOUR})\.([0-5]\d)(?={_HALF}| ?น| ?(?:UTC|GMT))", r"\1:\2"),
        (rf"\b(?:at|um|om|klo?|à|ore|alle)\.? ({_HOUR})\.([0-5]\d)(?![\d%]| ?[$£€])", r"\1:\2"),
        (rf"^[-, ]*({_HOUR}) ?[h点點]$", r"\1:00"),
        (r"(UTC|GMT) (?=[-+]\d)", r"\1"),
        (rf"^[-, ]*({_HOUR})\.([0-5]\d)$", r"\1:\2"),
        (rf"({_HOUR}) ?(?:uhr|uur)\b|\b(?:à|às|a las) ({_HOUR}) ?h\b", r"\1\2:00"),
        (rf"({_HOUR}) ?[時时点點시] ?(\d\d?) ?[分분] ?(\d\d?) ?[秒초]", r"\1:\2:\3"),
        (rf"({_HOUR}) ?[時时点點시] ?(\d\d?) ?[分분]?", r"\1:\2"),
        (rf"({_HOUR}) ?[時时点點시] ?[半반]", r"\1:30"),
        (rf"({_HOUR}) ?[時时시](?![間间간])", r"\1:00"),
    )
]
_CLOCK = rf"{_HOUR}(?:(?::\d\d?){{1,2}}(?:[.,]\d+)?(?:{_HALF})?|{_HALF})"
_OFFSET = r"[-+](?:1[0-4]|0?\d)(?::?(?:00|30|45))?(?!\d)"
_ZONE = rf" ?\(?(?:UTC|GMT)(?:{_OFFSET})?\)?|Z\b| ?(?=[-+]\d\d){_OFFSET}"
_TIME = re.compile(
    rf"(?i)(?P<before>[^\s\d,]+ ?)?(?P<clock>{_CLOCK})(?P<zone>{_ZONE})?(?P<after> ?[^\s\d,]+)?"
)
# 10:00-12:00 is from ten to twelve, though 10:00:00-12:00 has an offset.
_RANGE = re.compile(
    rf"(?i)(?P<start>{_HOUR}(?P<minutes>[:.]\d\d)?(?P<half>{_HALF})?) ?(?:-|to|bis|à) ?"
    rf"(?P<end>{_CLOCK})"
)
_IN_WORDS = re.compile(
    r"(?i)\b(?:noon|midday|midnight|midi|mittags?|mediodía|podne)\b|\d\.\d\d \w|\d [^\0-\x7f]+ \d"
)
_ANY_DAY = "2000-01-01"


def time_in(text: str, language: str) -> time | None:
    """`text` is what is left without the date. Of a range, this is the start."""
    for pattern, plain in _RESPELLINGS:
        text = pattern.sub(plain, text.strip())
    if span := _RANGE.search(text):
        if not (span["half"] or (span["minutes"] and not span["end"].lower().endswith("m"))):
            return None  # "7:30-9pm" starts in the morning or in the evening
        text = text[: span.end("start")] + text[span.end() :]
    found = _TIME.search(text)
    for phrase in _phrases(text, found):
        parsed = absolute(f"{_ANY_DAY} {phrase}", language, in_any_language=not phrase.isascii())
        if parsed and parsed.period == "time" and str(parsed.moment.date()) == _ANY_DAY:
            # A zone's name may be several zones': IST is India's, Ireland's and Israel's.
            clock = parsed.moment.replace(microsecond=0)
            return clock.timetz() if found and found["zone"] else clock.time()
    return None


def _phrases(text: str, found: re.Match[str] | None) -> Iterator[str]:
    """The time with fewer and fewer of the words around it, which may say morning or evening."""
    if not found:
        if _IN_WORDS.search(text):
            yield text
        return
    before, after = found["before"] or "", found["after"] or ""
    clock = found["clock"] + (found["zone"] or "").replace("(", "").replace(")", "")
    if not found["zone"] and not re.search(r"\d", text[found.end() :]):
        yield text[found.start() :]
    yield from dict.fromkeys([before + clock + after, clock + after, before + clock, clock])
