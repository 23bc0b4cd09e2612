"""A script's file as text, and back in the encoding that it had."""

import codecs
import hashlib
import re
from pathlib import Path

from desdl_scrapy.errors import InputError
from desdl_scrapy.files import read_bytes, writing
from desdl_scrapy.script.parser import MAX_SCRIPT_BYTES

_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_DECLARATION = re.compile(r"""<\?xml[^>]*\bencoding\s*=\s*["']([\w.-]+)""")


def read_script(file: Path) -> str:
    data = read_bytes(file, MAX_SCRIPT_BYTES)
    mark = _mark_of(data)
    encoding = _MARKS.get(mark) or _declared(data.decode("latin-1"))
    try:
        return data.removeprefix(mark).decode(encoding)
    except (UnicodeError, LookupError) as error:
        cure = "save the file as UTF-8"
        raise InputError(f"this is not {encoding} text", at=file, cure=cure) from error


def write_script(file: Path, text: str) -> None:
    mark = _mark_of(file.read_bytes()) if file.is_file() else b""
    with writing(file) as out:
        out.write(mark + text.encode(_MARKS[mark], "replace") if mark else encoded(text))


def encoded(text: str) -> bytes:
    """In the encoding that it declares. An unknown one is left for the parser to report."""
    try:
        return text.encode(_declared(text), "xmlcharrefreplace")
    except LookupError:
        return text.encode(errors="xmlcharrefreplace")


def version_of(*files: Path) -> str:
    """Tells whether files have changed since they were read."""
    contents = (each.read_bytes() if each.is_file() else b"" for each in files)
    return hashlib.sha256(b"\0".join(contents)).hexdigest()[:16]


def _mark_of(data: bytes) -> bytes:
    return next((mark for mark in _MARKS if data.startswith(mark)), b"")


def _declared(text: str) -> str:
    return found[1] if (found := _DECLARATION.match(text)) else "UTF-8"
