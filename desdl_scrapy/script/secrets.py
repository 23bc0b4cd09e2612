"""Keeps a script's secrets out of what is shown or stored, and away from other hosts."""

import html
import re
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any
from urllib.parse import urlsplit

import webencodings

from desdl_scrapy.errors import PageError
from desdl_scrapy.page.charsets import encode
from desdl_scrapy.script.syntax import Param

MASK = "[secret]"


class Secrets:
    def __init__(
        self, params: Iterable[Param], values: Mapping[str, str], first_urls: Iterable[str]
    ) -> None:
        self._params = [param for param in params if param.secret and values[param.name].strip()]
        self.values = {param.name: values[param.name] for param in self._params}
        self._spellings = {name: _any_spelling(value) for name, value in self.values.items()}
        self._first_hosts = {urlsplit(url).hostname for url in first_urls} if self._params else ()

    def __bool__(self) -> bool:
        return bool(self.values)

    def redact(self, data: Any) -> Any:
        """Text, or lists and dicts of it, with every secret masked."""
        if not self:
            return data
        if isinstance(data, dict):
            return {name: self.redact(value) for name, value in data.items()}
        if isinstance(data, list | tuple):
            return [self.redact(each) for each in data]
        if type(data) in (int, float):  # a PIN that a TYPE has made a number
            return data if self.redact(str(data)) != MASK else MASK
        if isinstance(data, str):
            # The longest first, or one secret inside another would leave the rest of it showing.
            for name in sorted(self.values, key=lambda name: -len(self.values[name])):
                data = self._spellings[name].sub(MASK, data)
        return data

    def check_sending(self, url: str, *carried: str) -> None:
        """Refuses a request that would carry a secret to a host that may not have it."""
        if not self or (host := urlsplit(url).hostname or "") in self._first_hosts:
            return
        for param in self._params:
            spelling = self._spellings[param.name]
            if host not in param.hosts and any(map(spelling.search, (url, *carried))):
                raise PageError(
                    f"the secret {param.name} may not be sent to {host}",
                    cure="add that host to the PARAM's HOSTS",
                )


def _any_spelling(secret: str) -> re.Pattern[str]:
    pieces = []
    for piece in re.findall(r"\s+|\S+", secret.strip()):
        exact = "".join(map(_spellings_of, piece))
        is_collapsed = piece.isspace() and piece != " "  # when it is read as a page's text
        pieces.append(f"(?:{exact}|{_spellings_of(' ')})" if is_collapsed else exact)
    return re.compile("".join(pieces))


@cache
def _spellings_of(character: str) -> str:
    """One character as a URL, a form, HTML, JSON or a log line may write it, in any charset."""
    point = ord(character)
    charsets = ["utf-8"] if character.isascii() else set(webencodings.LABELS.values())
    as_bytes = {encode(character, charset) for charset in charsets}
    # No two spellings may match the same text, or a near miss would take exponential time.
    written = {character, html.escape(character), ascii(character)[1:-1]}
    spellings = {
        *(re.escape(each) for each in written if each != character or not character.isascii()),
        rf"(?i:&#0*{point};|&#x0*{point:x};|\\u{point:04x})",
        *("".join(map(_spellings_of_byte, data)) for data in as_bytes),
    }
    if character.isspace():
        spellings |= {r"\+", "%(?:25)*2[Bb]"}
    elif not character.isalnum():
        spellings.add(r"\\" + re.escape(character))
    return f"(?:{'|'.join(sorted(spellings, key=lambda each: (-len(each), each)))})"


def _spellings_of_byte(byte: int) -> str:
    return rf"(?:(?i:%(?:25)*{byte:02x}|\\x{byte:02x})|{re.escape(chr(byte))})"
