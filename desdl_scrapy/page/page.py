"""A page as it was fetched, parsed once and only when it is needed."""

import gzip
import io
import json
import mimetypes
import re
import zlib
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from desdl_scrapy.errors import PageError
from desdl_scrapy.files import MEGABYTE, read_bytes
from desdl_scrapy.page import charsets, urls
from desdl_scrapy.page.embedded_json import find_json, json_lines
from desdl_scrapy.page.html_pages import parse_html
from desdl_scrapy.page.tree import Document
from desdl_scrapy.page.xml_pages import declared_encoding, looks_like_xml, parse_xml_page

if TYPE_CHECKING:
    from parsel import Selector

MAX_PAGE_BYTES = 32 * MEGABYTE
MAX_UNPACKED_BYTES = 50 * MEGABYTE  # what the protocol allows a sitemap

_CHARSET = re.compile(r"""(?i);\s*charset\s*=\s*["']?([^"';\s]+)""")
_JSON_START = re.compile(r'\s*(?:\[\s*)*\{\s*"')
_LINES_TYPES = ("ndjson", "jsonl", "jsonlines")
_GZIP_START = b"\x1f\x8b\x08"
_SNIFFED_LENGTH = 1024


class Page:
    """HTML, XML or JSON, with the address that its links are relative to.

    Bytes are decoded as a browser would, given the `Content-Type` header. If nothing names a
    charset, it is detected. For a body that is already text, that header's charset is the one that
    its links and forms are sent in.
    """

    noise = urls.Noise()  # left out of the addresses that are read from it

    def __init__(self, body: bytes | str, url: str = "", content_type: str = "") -> None:
        self.body = body
        self.url = url
        self.content_type = content_type
        self.headers: Mapping[str, str] = {}  # of its response, by lower-case name

    @classmethod
    def read(cls, path: Path, url: str | None = None) -> Self:
        """A saved page. Its address is the file's own, unless `url` says where it came from."""
        return cls(
            read_bytes(path, MAX_PAGE_BYTES),
            path.resolve().as_uri() if url is None else url,
            mimetypes.guess_type(path)[0] or "",
        )

    @cached_property
    def media_type(self) -> str:
        return self.content_type.partition(";")[0].strip().lower()

    @cached_property
    def is_xml(self) -> bool:
        if self.media_type.endswith(("/xml", "+xml")):
            return "xhtml" not in self.media_type
        return looks_like_xml(self._start)

    @cached_property
    def document(self) -> Document:
        self.check_unpacked()
        if self.is_xml:
            return parse_xml_page(self.text)
        if isinstance(self._source, str):
            return parse_html(self.text)
        return parse_html(self._source, self._declared_charset)

    def check_unpacked(self) -> None:
        """Raises PageError for a gzip file that is damaged, or unpacks past the limit."""
        if isinstance(self._unpacked, PageError):
            raise self._unpacked

    @property
    def is_readable(self) -> bool:
        """False for broken XML, and for markup that is nested too deep."""
        try:
            return self.document is not None
        except PageError:
            return False

    @cached_property
    def charset(self) -> str:
        if isinstance(self._source, str):
            return self._declared_charset or "UTF-8"
        if given := charsets.marked_name(self._source) or self._declared_charset:
            return given
        if self.is_xml:
            return charsets.output_name(declared_encoding(self._start)) or "UTF-8"
        return "UTF-8" if self.is_json else self.document.encoding or "UTF-8"

    @cached_property
    def text(self) -> str:
        """The source, decoded."""
        if isinstance(self._source, str):
            return self._source.removeprefix("\ufeff")
        return charsets.decode(self._source, self.charset)

    @cached_property
    def json(self) -> Any:
        self.check_unpacked()
        if self.media_type.endswith(_LINES_TYPES) and (lines := json_lines(self.text)):
            return lines
        try:
            return json.loads(self.text)
        except (ValueError, RecursionError) as error:
            is_script = self.media_type.endswith("javascript")
            if data := json_lines(self.text) or (is_script and find_json(self.text)):
                return data
            raise PageError(f"the page is not JSON ({error})") from error

    @cached_property
    def selector(self) -> "Selector":
        """The browser's tree as a parsel selector."""
        from parsel import Selector

        if self.media_type.endswith("json"):
            return Selector(self.text, type="json")
        if self.is_xml:
            return Selector(self.document.inner_xml, type="xml")
        return Selector(self.document.html, type="html")

    @cached_property
    def language(self) -> str:
        """The tag in `<html lang>`, which tells how the page writes its numbers and dates."""
        if self.is_json or (root := self.document.root) is None:
            return ""
        return (root.attr("lang") or root.attr("xml:lang") or "").strip()

    @cached_property
    def base_url(self) -> str:
        base = None if self.is_json else self.document.select_one("base[href]")
        url = base and urls.resolve(base.attr("href") or "", self.url, self.charset)
        return url if url and urls.scheme_of(url) not in ("data", "javascript") else self.url

    def resolve(self, reference: str) -> str | None:
        """Where a link on this page leads, or None if it is no address."""
        return urls.resolve(reference, self.base_url, self.charset)

    @cached_property
    def _unpacked(self) -> bytes | str | PageError:
        """The body, unpacked if it is a gzip file, as many sitemaps and feeds are."""
        if isinstance(self.body, str) or not self.body.startswith(_GZIP_START):
            return self.body
        try:
            source = gzip.GzipFile(fileobj=io.BytesIO(self.body)).read(MAX_UNPACKED_BYTES + 1)
        except (OSError, EOFError, zlib.error):
            return PageError("the page is a gzip file that is cut short or damaged")
        if len(source) > MAX_UNPACKED_BYTES:
            return PageError(f"the page unpacks to over {MAX_UNPACKED_BYTES // MEGABYTE} MB")
        return source

    @cached_property
    def _source(self) -> bytes | str:
        """A page that cannot be unpacked has no text, and fails only when it is parsed."""
        return "" if isinstance(self._unpacked, PageError) else self._unpacked

    @cached_property
    def _declared_charset(self) -> str | None:
        label = _CHARSET.search(self.content_type)
        return charsets.name_of(label[1]) if label else None

    @cached_property
    def _start(self) -> str:
        """Enough of the source to tell what kind of page it is, before its charset is known."""
        start = self._source[:_SNIFFED_LENGTH]
        if isinstance(start, str):
            return start.removeprefix("\ufeff")
        marked = charsets.marked_name(start)
        return charsets.decode(start, marked) if marked else start.decode("latin-1")

    @cached_property
    def is_json(self) -> bool:
        return self.media_type.endswith("json") or bool(_JSON_START.match(self._start))
