"""The DTOR, DEByE's repository in XML: a scheme, then its objects."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO
from xml.sax.saxutils import escape, quoteattr

from lxml import etree

from desdl_scrapy.errors import InputError, Location
from desdl_scrapy.page.xml import SAFE_OPTIONS
from desdl_scrapy.tables.files.spool import Spool
from desdl_scrapy.tables.inference import infer_scheme
from desdl_scrapy.tables.json_text import to_json
from desdl_scrapy.tables.notation import format_scheme, parse_scheme, quote
from desdl_scrapy.tables.scheme import MAX_DEPTH, Object, Table, is_inner_table

VERSION = 1

# Without huge_tree, a value of over 10 MB could be written but not read.
_PARSING = SAFE_OPTIONS | {"huge_tree": True, "remove_comments": True, "remove_pis": True}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def write_dtor(file: BinaryIO, objects: Iterable[Object], scheme: Table | None) -> None:
    with Spool() as spool:
        scheme = infer_scheme(spool.keep(objects), given=scheme)
        file.write(
            f'<?xml version="1.0" encoding="UTF-8"?>\n<dtor version="{VERSION}">\n'
            f"  <scheme>{escape(format_scheme(scheme))}</scheme>\n".encode()
        )
        for each in spool:
            file.write(_object_xml(each, "  ").encode())
        file.write(b"</dtor>\n")


def _object_xml(row: Object, indent: str) -> str:
    cells = "".join(_cell_xml(name, cell, f"{indent}  ") for name, cell in row.items())
    return f"{indent}<object>\n{cells}{indent}</object>\n"


def _cell_xml(name: str, cell: Any, indent: str) -> str:
    is_odd = name.startswith('"') or _NOT_XML.search(name)
    named = f" name={quoteattr(quote(name) if is_odd else name)}"
    if not isinstance(cell, list) or name.startswith("_"):
        return f"{indent}{_atom_xml(cell, named)}\n"
    if is_inner_table(cell):
        rows = "".join(_object_xml(row, f"{indent}  ") for row in cell)
        return f"{indent}<table{named}>\n{rows}{indent}</table>\n"
    return f"{indent}<list{named}>{''.join(map(_atom_xml, cell))}</list>\n"


def _atom_xml(value: Any, named: str = "") -> str:
    if isinstance(value, str) and not _NOT_XML.search(value):
        # An XML parser reads a bare carriage return as a line feed.
        text = escape(value).replace("\r", "&#13;")
        return f"<atom{named}>{text}</atom>"
    text = _NOT_XML.sub(lambda found: f"\\u{ord(found[0]):04x}", to_json(value).decode())
    return f'<atom{named} as="json">{escape(text)}</atom>'


def read_dtor(file: BinaryIO, name: str) -> Iterator[Object]:
    return _Reader(file, name).objects()


def read_dtor_scheme(file: BinaryIO, name: str) -> Table | None:
    return _Reader(file, name).scheme()


class _Reader:
    def __init__(self, file: BinaryIO, name: str) -> None:
        self.file = file
        self.name = name

    def scheme(self) -> Table | None:
        first = next(self.parts(), None)
        if first is None or first.tag != "scheme":
            return None
        text = self.text(first)
        try:
            return parse_scheme(text)
        except InputError as error:
            raise self.error(first, error.cause, error.cure) from error

    def objects(self) -> Iterator[Object]:
        return (self.object(part, 1) for part in self.parts() if part.tag != "scheme")

    def parts(self) -> Iterator[etree._Element]:
        """The children of the root, each forgotten when the next is asked for."""
        events = etree.iterparse(self.file, ("start", "end"), **_PARSING)
        try:
            _, root = next(events)
            self.check_root(root)
            depth = 0
            for event, element in events:
                depth += 1 if event == "start" else -1
                if depth == 0:
                    yield element
                    del root[: root.index(element)]
        except etree.XMLSyntaxError as error:
            at = Location(self.name, error.lineno or 1)
            cure = "correct the line, or export the file again"
            raise InputError(f"this is not XML ({error.msg})", at=at, cure=cure) from error

    def check_root(self, root: etree._Element) -> None:
        if root.tag != "dtor":
            cause = f"this XML is not a DTOR: it starts with <{root.tag}>, not <dtor>"
            raise self.error(root, cause, "give a file that desdl wrote, or JSON or CSV")
        if (version := root.get("version")) != str(VERSION):
            cause = f"this DTOR has format version {version}, and this release reads {VERSION}"
            raise self.error(root, cause, "upgrade desdl-scrapy")

    def object(self, element: etree._Element, depth: int) -> Object:
        self.expect(element, "object")
        if depth > MAX_DEPTH:
            raise self.error(element, f"tables are nested deeper than the limit of {MAX_DEPTH}")
        row: Object = {}
        for child in self.children(element):
            self.expect(child, "atom", "list", "table")
            if (name := child.get("name")) is None:
                raise self.error(child, "this column has no name", 'add name="..."')
            if name.startswith('"'):
                name = self.json(child, name)
            if name in row:
                raise self.error(child, f"the column {name!r} is given twice", "use a <list>")
            if child.tag == "table":
                row[name] = [self.object(each, depth + 1) for each in self.children(child)]
            elif child.tag == "list":
                row[name] = [self.atom(each) for each in self.children(child)]
            else:
                row[name] = self.atom(child, is_engines=name.startswith("_"))
        return row

    def atom(self, element: etree._Element, *, is_engines: bool = False) -> Any:
        self.expect(element, "atom")
        if element.get("as") != "json":
            return self.text(element)
        value = self.json(element, self.text(element))
        if isinstance(value, list | dict) and not is_engines:
            raise self.error(element, "this atom holds several values", "use <list> or <table>")
        return value

    def children(self, element: etree._Element) -> list[etree._Element]:
        children = list(element)
        for text in (element.text, *(child.tail for child in children)):
            if text and not text.isspace():
                cause = f"the text {text.strip()[:40]!r} is in no column"
                raise self.error(element, cause, "put it in an <atom>")
        return children

    def text(self, element: etree._Element) -> str:
        if len(element):
            cause = f"<{element.tag}> holds markup or an entity, not text"
            raise self.error(element, cause, "write < as &lt; and & as &amp;")
        return element.text or ""

    def json(self, element: etree._Element, text: str) -> Any:
        try:
            return json.loads(text, parse_constant=lambda name: None)
        except (ValueError, RecursionError) as error:
            raise self.error(element, f"{text[:40]!r} is not a JSON value") from error

    def expect(self, element: etree._Element, *tags: str) -> None:
        if element.tag not in tags:
            found = f"<{element.tag}>" if isinstance(element.tag, str) else "an entity"
            wanted = " or ".join(f"<{tag}>" for tag in tags)
            raise self.error(element, f"{found} does not belong here", f"write {wanted}")

    def error(self, element: etree._Element, cause: str, cure: str = "") -> InputError:
        return InputError(cause, at=f"{self.name}:{element.sourceline}", cure=cure)
