"""A script's text as a tree that can be edited, and that keeps every other byte as it was."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import unescape
from xml.sax.saxutils import escape

from desdl_scrapy.project import SITE_FILE
from desdl_scrapy.script.markup import parse_markup
from desdl_scrapy.ui.script_files import encoded

_QUOTED = r""""[^"]*"|'[^']*'"""
_MARKUP = re.compile(
    rf"""(?s)<!--.*?-->|<\?.*?\?>|<!\[CDATA\[.*?]]>|(?P<tag><(?:{_QUOTED}|[^"'>])*>)"""
)
_ATTRIBUTE = re.compile(rf"\s+(?P<name>[^\s=]+)\s*=\s*(?P<value>{_QUOTED})")
_UNWRITABLE = re.compile("[\0-\b\v\f\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(eq=False)
class ScriptElement:
    """`lead` is the space and comments before it, and `trail` those before its closing tag."""

    opening: str
    lead: str = ""
    trail: str = ""
    closing: str = ""
    children: list["ScriptElement"] = field(default_factory=list)
    parent: "ScriptElement | None" = None

    @classmethod
    def new(cls, tag: str, **attributes: str) -> "ScriptElement":
        element = cls(f"<{tag}/>")
        for name, value in attributes.items():
            element[name] = value
        return element

    @classmethod
    def parse(cls, text: str) -> "ScriptElement":
        """The root. What follows it in the text is kept in its `closing`."""
        parse_markup(encoded(text), SITE_FILE)  # raises for text that is ill-formed
        around, end = [cls("")], 0
        for found in (each for each in _MARKUP.finditer(text) if each["tag"]):
            between, end = text[end : found.start()], found.end()
            if found[0].startswith("</"):
                closed = around.pop()
                closed.trail, closed.closing = between, found[0]
                continue
            element = cls(found[0], between, parent=around[-1] if around[1:] else None)
            around[-1].children.append(element)
            if not found[0].endswith("/>"):
                around.append(element)
        root = around[0].children[0]
        root.closing += text[end:]
        return root

    def __str__(self) -> str:
        inner = "".join(map(str, self.children))
        return self.lead + self.opening + inner + self.trail + self.closing

    def __getitem__(self, name: str) -> str:
        found = self._attribute(name)
        return unescape(found["value"][1:-1]) if found else ""

    def __setitem__(self, name: str, value: str) -> None:
        found = self._attribute(name)
        if found and self[name] == value:
            return
        quote = found["value"][0] if found else '"'
        entities = {quote: "&quot;" if quote == '"' else "&apos;", "\n": "&#10;", "\t": "&#9;"}
        written = quote + escape(_UNWRITABLE.sub("", value), entities) + quote
        if found:
            start, end = found.span("value")
        else:
            start = end = len(self.opening.removesuffix(">").removesuffix("/").rstrip())
            written = f" {name}={written}"
        self.opening = self.opening[:start] + written + self.opening[end:]

    def __delitem__(self, name: str) -> None:
        if found := self._attribute(name):
            self.opening = self.opening[: found.start()] + self.opening[found.end() :]

    @property
    def tag(self) -> str:
        return self._spelling.upper()

    def has(self, name: str) -> bool:
        return self._attribute(name) is not None

    def find(self, tag: str, **wanted: str) -> "ScriptElement | None":
        return next(self.find_all(tag, **wanted), None)

    def find_all(self, tag: str, **wanted: str) -> Iterator["ScriptElement"]:
        """At any depth. Values match in any case."""
        for child in self.children:
            if child.tag == tag and all(
                child[name].casefold() == value.casefold() for name, value in wanted.items()
            ):
                yield child
            yield from child.find_all(tag, **wanted)

    def add(self, child: "ScriptElement", before: "ScriptElement | None" = None) -> "ScriptElement":
        """Puts a new element on a line of its own, indented as its neighbours are."""
        own = self._line_start()
        if self.opening.endswith("/>"):
            self.opening = self.opening[:-2].rstrip() + ">"
            self.trail, self.closing = own, f"</{self._spelling}>{self.closing}"
        lined = [each for each in self.children if "\n" in each.lead]
        child.lead, child.parent = lined[-1]._line_start() if lined else f"{own}  ", self
        # A remark at the end of the line before stays on that line.
        rest = before.lead if before else self.trail
        if remark := re.match(r"(?:[ \t]*<!--[^\n]*?-->)*[ \t]*(?=\r?\n)", rest):
            child.lead, rest = remark[0] + child.lead, rest[remark.end() :]
        if before:
            before.lead = rest
        else:
            self.trail = rest
        self.children.insert(self.children.index(before) if before else len(self.children), child)
        return child

    def remove(self) -> None:
        """Takes out the element and its line. Comments before it stay."""
        assert self.parent
        siblings, kept = self.parent.children, re.sub(r"(?:\r?\n)?[ \t]*\Z", "", self.lead, count=1)
        place = siblings.index(self)
        del siblings[place]
        if siblings[place:]:
            siblings[place].lead = kept + siblings[place].lead
        else:
            self.parent.trail = kept + self.parent.trail

    @property
    def _spelling(self) -> str:
        return re.split(r"[\s/>]", self.opening[1:], maxsplit=1)[0]

    def _attribute(self, name: str) -> re.Match[str] | None:
        every = _ATTRIBUTE.finditer(self.opening)
        return next((each for each in every if each["name"].upper() == name), None)

    def _line_start(self) -> str:
        """The line break and the indentation that this element has, or would have."""
        if found := re.search(r"\r?\n[ \t]*\Z", self.lead):
            return found[0]
        if self.parent:
            return f"{self.parent._line_start()}  "
        return "\r\n" if "\r\n" in str(self) else "\n"
