"""Charsets as browsers have them, by the Encoding standard.

The parser detects charsets and decodes them, but cannot encode. Python's codecs would send other
bytes than a browser does, as for € in GBK and é in Big5, so each encoder is its decoder reversed.
"""

import codecs
import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import product

import turbohtml
import turbohtml.detect  # registers the whatwg-* codecs

_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF8: "UTF-8",
    codecs.BOM_UTF16_LE: "UTF-16LE",
    codecs.BOM_UTF16_BE: "UTF-16BE",
}
_NEVER_SENT = ("UTF-16LE", "UTF-16BE", "replacement")
_SURROGATE = re.compile("[\ud800-\udfff]")
_LEAD_BYTES: dict[str, Iterable[int]] = {
    "Big5": range(0xA1, 0xFF),  # below this are Hong Kong's additions, which are only read
    "EUC-JP": [0x8E, *range(0xA1, 0xFF)],
    "EUC-KR": range(0x81, 0xFF),
    "GBK": range(0x81, 0xFF),
    "gb18030": range(0x81, 0xFF),
    "Shift_JIS": [*range(0x81, 0xA0), *range(0xE0, 0xED), *range(0xFA, 0xFD)],
}
_EXCEPTIONS: dict[str, dict[str, bytes | None]] = {
    "Big5": {
        "═": b"\xf9\xf9", "╞": b"\xf9\xe9", "╡": b"\xf9\xeb", "╪": b"\xf9\xea",
        "十": b"\xa4\x51", "卅": b"\xa4\xca",
    },
    "EUC-JP": {"¥": b"\\", "‾": b"~", "−": b"\xa1\xdd"},
    "GBK": {"\ue5e5": None, "\ue7c7": None},
    "gb18030": {"\ue5e5": None, "\ue7c7": b"\x81\x35\xf4\x37", "€": b"\xa2\xe3"},
    "Shift_JIS": {"¥": b"\\", "‾": b"~", "−": b"\x81\x7c"},
}  # fmt: skip
_ASCII, _ROMAN, _KANJI = b"\x1b(B", b"\x1b(J", b"\x1b$B"
_VOICING_MARKS = str.maketrans("\u3099\u309a", "゛゜")


@lru_cache(maxsize=256)
def name_of(label: str) -> str | None:
    """The standard's name for a charset: windows-1252 for latin1. None if it has none."""
    try:
        return turbohtml.parse(b"", encoding=label).encoding if label else None
    except (LookupError, ValueError):
        return None


def output_name(label: str) -> str | None:
    """The charset that a page in this one sends its forms and queries in."""
    name = name_of(label)
    return "UTF-8" if name in _NEVER_SENT else name


def marked_name(data: bytes) -> str | None:
    """The charset that a byte order mark gives, which outranks every label."""
    return next((name for mark, name in _BYTE_ORDER_MARKS.items() if data.startswith(mark)), None)


def decode(data: bytes, name: str) -> str:
    return data.decode(f"whatwg-{name}").removeprefix("\ufeff")


def encode(text: str, charset: str, lacking: bytes = b"&#%d;") -> bytes:
    """A character that the charset lacks becomes a numeric reference, in the form `lacking`."""
    name = output_name(charset) or "UTF-8"
    text = _SURROGATE.sub("\ufffd", text)
    if name == "ISO-2022-JP":
        return b"".join(_iso_2022_jp(text, lacking))
    if name == "UTF-8" or text.isascii():
        return text.encode()
    return b"".join(_bytes_for(each, name) or lacking % ord(each) for each in text)


def _bytes_for(character: str, name: str) -> bytes | None:
    table = _table(name)
    if character in table or name not in ("GBK", "gb18030"):
        return table.get(character)
    data = character.encode("gb18030")
    return data if name == "gb18030" or len(data) == 2 else None


@cache
def _table(name: str) -> dict[str, bytes | None]:
    singles = [bytes([byte]) for byte in range(0x100)]
    pairs = map(bytes, product(_LEAD_BYTES.get(name, ()), range(0x40, 0xFF)))
    table: dict[str, bytes | None] = {}
    for data in (*singles, *pairs):
        if len(character := decode(data, name)) == 1 and character != "\ufffd":
            table.setdefault(character, data)
    return table | _EXCEPTIONS.get(name, {})


def _iso_2022_jp(text: str, lacking: bytes) -> Iterator[bytes]:
    mode = _ASCII
    for character in text:
        wanted, data = _iso_2022_jp_character(character, lacking)
        if wanted == _ASCII and mode == _ROMAN and character not in "\\~":
            wanted = _ROMAN  # which differs from ASCII in those two alone
        yield data if wanted == mode else wanted + data
        mode = wanted
    if mode != _ASCII:
        yield _ASCII


def _iso_2022_jp_character(character: str, lacking: bytes) -> tuple[bytes, bytes]:
    """The mode that a character needs, and its bytes in that mode."""
    if character in "\x0e\x0f\x1b":
        return _ASCII, lacking % 0xFFFD
    if character.isascii():
        return _ASCII, character.encode()
    if "｡" <= character <= "ﾟ":
        character = unicodedata.normalize("NFKC", character).translate(_VOICING_MARKS)
    if (data := _bytes_for(character, "EUC-JP")) is None:
        return _ASCII, lacking % ord(character)
    return (_ROMAN, data) if len(data) == 1 else (_KANJI, bytes(byte & 0x7F for byte in data))
