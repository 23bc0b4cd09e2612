"""The value that each type of input makes of the text it is given."""

import re
from contextlib import suppress
from datetime import date
from decimal import ROUND_FLOOR, Decimal

from desdl_scrapy.page.forms.controls import SPACE, has, keyword, kind_of
from desdl_scrapy.page.tree import Element

FORMATS = {
    "number": "1234.5",
    "date": "2024-03-05",
    "month": "2024-03",
    "week": "2024-W10",
    "time": "14:30",
    "datetime-local": "2024-03-05T14:30",
}

_FLOAT = re.compile(r"(?a)-?(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d{1,3})?")
_DATE = re.compile(r"(?a)(\d{4,6})-(\d\d)-(\d\d)")
_WEEK = re.compile(r"(?a)(\d{4,6})-W(\d\d)")
_TIME = re.compile(r"(?a)((?:[01]\d|2[0-3]):[0-5]\d)(?::([0-5]\d)(?:\.(\d{1,3}))?)?")
_COLOUR = re.compile(r"#(?:[0-9a-f]{3,4}|[0-9a-f]{6}|[0-9a-f]{8})")


def sanitise(control: Element, value: str) -> str:
    match kind_of(control):
        case "text" | "search" | "tel" | "password":
            return _one_line(value)
        case "email" if has(control, "multiple"):
            return ",".join(address.strip(SPACE) for address in _one_line(value).split(","))
        case "email" | "url":
            return _one_line(value).strip(SPACE)
        case "range":
            return _in_range(control, value)
        case "color":
            return _colour(value.strip(SPACE).lower())
        case "datetime-local":
            return _local_time(value)
        case "number" if _number(value) is None:
            return ""
        case "date" if not _is_date(value):
            return ""
        case "month" if not _is_date(f"{value}-01"):
            return ""
        case "week" if not _is_week(value):
            return ""
        case "time" if not _TIME.fullmatch(value):
            return ""
    return value


def _one_line(value: str) -> str:
    return value.replace("\r", "").replace("\n", "")


def _number(text: str | None) -> Decimal | None:
    if text and _FLOAT.fullmatch(text) and abs(float(text)) != float("inf"):
        return Decimal(text)
    return None


def _first_number(*texts: str | None) -> Decimal:
    return next(number for number in map(_number, texts) if number is not None)


def _in_range(control: Element, text: str) -> str:
    """The nearest value that the slider can stop at; by default, its middle."""
    low = _first_number(control.attr("min"), "0")
    high = max(low, _first_number(control.attr("max"), "100"))
    value = _number(text)
    value = min(max(low, (low + high) / 2 if value is None else value), high)
    if keyword(control, "step") != "any":
        step = _first_number(control.attr("step"), "1")
        step = step if step > 0 else Decimal(1)
        base = _first_number(control.attr("min"), control.attr("value"), "0")
        steps = ((value - base) / step + Decimal("0.5")).to_integral_value(ROUND_FLOOR)
        nearest = base + steps * step
        stops = (nearest, nearest - step, nearest + step)
        value = next((stop for stop in stops if low <= stop <= high), value)
    return f"{value.normalize() + 0:f}"


def _colour(text: str) -> str:
    if not _COLOUR.fullmatch(text):
        return "#000000"
    return text[:7] if len(text) > 5 else "#" + "".join(digit * 2 for digit in text[1:4])


def _local_time(text: str) -> str:
    day, _, clock = text.replace(" ", "T").partition("T")
    if not _is_date(day) or not (parts := _TIME.fullmatch(clock)):
        return ""
    seconds = f":{parts[2] or '00'}.{parts[3] or ''}".rstrip("0").rstrip(".")
    return f"{day}T{parts[1]}{seconds.removesuffix(':00')}"


def _is_date(text: str) -> bool:
    with suppress(ValueError):
        if parts := _DATE.fullmatch(text):
            return bool(date(_like_year(parts[1]), int(parts[2]), int(parts[3])))
    return False


def _is_week(text: str) -> bool:
    with suppress(ValueError):
        if parts := _WEEK.fullmatch(text):
            return bool(date.fromisocalendar(_like_year(parts[1]), int(parts[2]), 1))
    return False


def _like_year(figures: str) -> int:
    """Python's years end at 9999, but the calendar repeats every 400."""
    return int(figures) and 2000 + int(figures) % 400
