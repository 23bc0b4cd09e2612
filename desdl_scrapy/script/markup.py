"""A script's XML: names that match in any case, and plain words for what is ill-formed."""

import re
from collections.abc import Callable
from typing import TypeVar, cast

import webencodings
from lxml import etree

from desdl_scrapy.errors import InputError, Location
from desdl_scrapy.page.xml import parse_xml

T = TypeVar("T")

MAX_NESTING = 50

_SCHEMA_LINK = "{http://www.w3.org/2001/XMLSchema-instance}"  # such attributes are for editors
_COMMENT = re.compile(r"(?s)<!--.*?-->")
_ATTRIBUTE = re.compile(r"""[\w:.-]+\s*=\s*("[^"\n]*"|'[^'\n]*'|\S*)""")
_CURLY_QUOTE = re.compile("[“”„‘’]")
_BARE_AMPERSAND = re.compile(r"&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[0-9a-fA-F]+);)(\w+;)?")


class Tag:
    """One element of a script."""

    def __init__(self, element: etree._Element, file: str, depth: int = 0) -> None:
        self.name = str(element.tag).upper()
        self.at = Location(file, cast(int, element.sourceline))
        if depth > MAX_NESTING:
            raise self.error(f"elements nest past the limit of {MAX_NESTING}", "use more services")
        given = [each for each in element.items() if not str(each[0]).startswith(_SCHEMA_LINK)]
        self.attributes = {str(name).upper(): str(value) for name, value in given}
        if len(self.attributes) < len(given):
            raise self.error(f"{self.name} has an attribute twice", "keep one")
        self.text = "".join(filter(None, (element.text, *(each.tail for each in element)))).strip()
        self.children = [Tag(child, file, depth + 1) for child in element.iterchildren("*")]

    def outline(self) -> list[object]:
        """All that it says, as plain data."""
        return [
            self.name,
            sorted(self.attributes.items()),
            [each.outline() for each in self.children],
            *filter(None, [self.text]),
        ]

    def error(self, cause: str, cure: str) -> InputError:
        return InputError(cause, at=self.at, cure=cure)

    def optional(self, name: str) -> str | None:
        return self.attributes.get(name, "").strip() or None

    def required(self, name: str) -> str:
        """An attribute that the grammar has found to be there."""
        return self.attributes[name].strip()

    def words(self, name: str) -> tuple[str, ...] | None:
        value = self.optional(name)
        return None if value is None else tuple(value.replace(",", " ").split())

    def choice(self, name: str, default: str = "") -> str:
        return (self.optional(name) or default).lower()

    def flag(self, name: str) -> bool:
        return self.choice(name) == "true"

    def inside(self, name: str) -> list["Tag"]:
        return [each for each in self.children if each.name == name]

    def compiled(self, name: str, compile_: Callable[[str], T]) -> T:
        """An attribute in a language of its own, whose errors are given this line."""
        try:
            return compile_(self.attributes.get(name, ""))
        except InputError as error:
            cause = f"{error.at}: {error.cause}" if error.at else error.cause
            raise self.error(cause, error.cure) from error


def new_tag(name: str, /, *children: Tag, **attributes: str) -> Tag:
    tag = Tag(etree.Element(name), "")
    tag.attributes, tag.children = attributes, list(children)
    return tag


def parse_markup(source: bytes, file: str) -> Tag:
    try:
        root = parse_xml(source)
    except etree.XMLSyntaxError as error:
        raise _explain(error, webencodings.decode(source, "utf-8")[0], file) from error
    if next(root.iter(etree.Entity), None) is not None or root.getroottree().docinfo.internalDTD:
        raise InputError("a script has no DOCTYPE", at=Location(file, 1), cure="remove it")
    return Tag(root, file)


def _explain(error: etree.XMLSyntaxError, text: str, file: str) -> InputError:
    """The parser may stumble lines after the real fault, so the lines up to there are read."""
    stumbled = error.lineno or 1
    if not text.strip():
        return InputError("it is empty", at=Location(file, 1), cure="a script starts with <DESDL>")
    if text[0].isspace() and text.lstrip().startswith("<?xml"):
        cause = "there is white space before <?xml"
        return InputError(cause, at=Location(file, stumbled), cure="make that the very first text")
    code = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text)
    for number, line in enumerate(code.split("\n")[:stumbled], 1):
        if fault := _fault_in(line):
            return InputError(fault[0], at=Location(file, number), cure=fault[1])
    cause = re.sub(r", line \d+, column \d+$", "", error.msg).strip()
    return InputError(
        f"this is not well-formed XML ({cause})",
        at=Location(file, stumbled),
        cure="mend the markup",
    )


def _fault_in(line: str) -> tuple[str, str] | None:
    if "\ufffd" in line:
        return "this is not UTF-8 text", "save the script as UTF-8"
    for attribute in _ATTRIBUTE.finditer(line):
        value = attribute[1]
        is_quoted = value[:1] in ("'", '"')
        is_closed = is_quoted and value[1:].endswith(value[0])
        runs_on = line[attribute.end() :][:1] not in " \t\r/>?"
        swallows_next = value[:-1].rstrip().endswith("=")
        if (not is_closed or runs_on or swallows_next) and _CURLY_QUOTE.search(value):
            return "an attribute has a curly quote", 'type straight quotes (")'
        if not is_quoted:
            return f"{attribute[0]} has no quotes", 'put the value in straight quotes (")'
        if is_closed and runs_on:
            return "a quote inside an attribute ends it early", 'use \' inside "…", or &quot;'
        if not is_closed:
            return None  # the value goes on in the next line
        if "<" in value:
            return "an attribute has a bare <", "write it as &lt;"
        if ampersand := _BARE_AMPERSAND.search(value):
            if ampersand[1]:
                return f"XML does not know {ampersand[0]}", "type the character, or & as &amp;"
            return "an attribute has a bare &", "write it as &amp;"
    return None
