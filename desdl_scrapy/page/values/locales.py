"""What a page's language says about the way it writes numbers and dates."""

import re
import unicodedata

_COMMA_LANGUAGES = """af az be bg bs ca cs da de el es et eu fi fo fr gl hr hu hy id is it ka kk ky
    lb lt lv mk nb nl nn no pl pt ro ru sk sl sq sr sv tr uk uz vi"""
_POINT_LOCALES = (
    "de-ch de-li it-ch es-419 es-do es-gt es-hn es-mx es-ni es-pa es-pe es-pr es-sv es-us"
)
_DECIMAL_MARKS = dict.fromkeys(_COMMA_LANGUAGES.split(), ",") | dict.fromkeys(
    _POINT_LOCALES.split(), "."
)
# Sites on both sides of the Atlantic say just "en", and Canada writes dates either way.
_DATE_ORDERS = (
    dict.fromkeys(["", "en", "en-ca", "es-us"], "")
    | dict.fromkeys(["en-us", "en-ph", "en-pr", "es-pa", "es-pr", "fil", "tl"], "MDY")
    | dict.fromkeys(["hu", "ja", "ko", "lt", "mn", "zh"], "YMD")
)
_PLAIN = (
    {wide: chr(wide - 0xFEE0) for wide in range(0xFF01, 0xFF5F)}
    | dict.fromkeys(map(ord, "\u200b\u200e\u200f\u061c\u2060\ufeff\xad"), "")
    | {ord(odd): plain for odd, plain in zip("−–‑’٫٬￥￡￦", "---'.,¥£₩", strict=True)}
)
_OTHER_DIGIT = re.compile(r"(?![0-9])\d")


def plain_forms(text: str) -> str:
    """ASCII digits, signs and spaces. NFKC would go too far, and find a 2 in m²."""
    if not text.isascii():
        text = _OTHER_DIGIT.sub(lambda digit: str(unicodedata.decimal(digit[0])), text)
        text = text.translate(_PLAIN)
    return " ".join(text.split())


def decimal_mark(language: str) -> str:
    """A point or a comma, or nothing when the language is not given."""
    primary, locale = subtags(language)
    return _DECIMAL_MARKS.get(locale) or _DECIMAL_MARKS.get(primary, ".") if primary else ""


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
