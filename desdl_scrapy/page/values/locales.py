"""What a page's language says about the way it writes numbers and dates.

The facts about numbers are CLDR's. Babel, which has them, is loaded only when a text needs it.
"""

from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from babel import Locale

# Sites on both sides of the Atlantic say just "en", and Canada writes dates either way.
_DATE_ORDERS = (
    dict.fromkeys(["", "en", "en-ca", "es-us"], "")
    | dict.fromkeys(["en-us", "en-ph", "en-pr", "es-pa", "es-pr", "fil", "tl"], "MDY")
    | dict.fromkeys(["hu", "ja", "ko", "lt", "mn", "zh"], "YMD")
)


@lru_cache(maxsize=256)
def locale_of(language: str) -> "Locale | None":
    """The nearest locale that CLDR has: `de` for `de-XX`."""
    from babel import Locale, UnknownLocaleError

    parts = language.replace("_", "-").split("-")[:3] if subtags(language)[0] else []
    while parts:
        try:
            return Locale.parse("_".join(parts))
        except (ValueError, UnknownLocaleError):
            parts.pop()
    return None


@lru_cache(maxsize=256)
def decimal_mark(language: str) -> str:
    """A point or a comma, or nothing when the language is not known."""
    locale = locale_of(language) if language else None
    return locale.number_symbols["latn"]["decimal"] if locale else ""


def date_order(language: str) -> str:
    """DMY, MDY or YMD, or nothing when the language leaves it open."""
    primary, locale = subtags(language)
    if locale in _DATE_ORDERS:
        return _DATE_ORDERS[locale]
    return "DMY" if primary == "en" else _DATE_ORDERS.get(primary, "DMY")


def subtags(language: str) -> tuple[str, str]:
    """The language alone and with its region: "de" and "de-ch" for de_CH."""
    parts = language.lower().replace("_", "-").split("-")
    if len(parts[0]) not in (2, 3) or parts[0] in ("und", "mul", "zxx"):
        return "", ""
    return parts[0], "-".join(parts[:2])
