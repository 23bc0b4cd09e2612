"""A page as it was fetched, parsed once and only when it is needed."""

import json
import mimetypes
import re
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import turbohtml
import webencodings

from desdl_scrapy.errors import PageError
from desdl_scrapy.files import MEGABYTE, read_bytes
from desdl_scrapy.page import urls
from desdl_scrapy.page.tree import Document, Element

if TYPE_CHECKING:
    from parsel import Selector

MAX_PAGE_BYTES = 32 * MEGABYTE

_CHARSET = re.compile(r"""(?i);\s*charset\s*=\s*["']?([^"';\s]+)""")


class Page:
    """HTML, XML or JSON, with the address that its links are relative to.

    Bytes are decoded as a browser would, given the `Content-Type` header. For a body that is
    already text, that header's charset is the one that its links and forms are sent in.
    """

    def __init__(self, body: bytes | str, url: str = "", content_type: str = "") -> None:
        self.body = body
        self.url = url
        self.content_type = content_type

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
        return self.media_type.endswith(("/xml", "+xml")) and "xhtml" not in self.media_type

    @cached_property
    def document(self) -> Document:
        if self.is_xml:
            return self._parse_xml()
        document = turbohtml.parse(
            self.body, encoding=self._declared_charset, scripting=True, positions=False
        )
        for template in document.select("template"):
            template.clear()  # a browser keeps a template's content out of the tree
        return document

    @cached_property
    def charset(self) -> str:
        return self.document.encoding or self._declared_charset or "utf-8"

    @cached_property
    def text(self) -> str:
        """The source, decoded."""
        if isinstance(self.body, str):
            return self.body
        text: str = webencodings.decode(self.body, self.charset)[0]
        return text

    @cached_property
    def json(self) -> Any:
        try:
            return json.loads(self.text)
        except (ValueError, RecursionError) as error:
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
        root = self.document.root
        return (root.attr("lang") or "").strip() if root else ""

    @cached_property
    def base_url(self) -> str:
        base = self.document.select_one("base[href]")
        href = base.attr("href") if isinstance(base, Element) else None
        return (href and urls.resolve(href, self.url)) or self.url

    def resolve(self, reference: str) -> str | None:
        """Where a link on this page leads, or None if it is no address."""
        return urls.resolve(reference, self.base_url, self.charset)

    @cached_property
    def _declared_charset(self) -> str | None:
        label = _CHARSET.search(self.content_type)
        encoding = label and webencodings.lookup(label[1])
        return encoding.name if encoding else None

    def _parse_xml(self) -> Document:
        """lxml reads it, for its charsets and DTDs; one kind of tree then serves every path."""
        from lxml import etree

        from desdl_scrapy.page.xml import parse_xml

        if isinstance(self.body, str):
            data, charset = self.body.encode(), "utf-8"
        else:
            data, charset = self.body, self._declared_charset or ""
        try:
            root = parse_xml(data.lstrip(), charset or None)
            etree.strip_elements(root, etree.Entity, with_tail=False)
            return turbohtml.parse_xml(etree.tostring(root, encoding="unicode"))
        except (etree.XMLSyntaxError, turbohtml.HTMLParseError, LookupError) as error:
            raise PageError(f"the page is not well-formed XML ({error})") from error
