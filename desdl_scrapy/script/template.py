"""Text in which `$Name` and `${Name}` expand."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import quote

from desdl_scrapy.errors import InputError

_PLACEHOLDER = re.compile(r"\$(?:\{([^{}]+)\}|([^\W\d]\w*)|(\$))?")

Lookup = Callable[[str], str | None]


@dataclass(frozen=True)
class Template:
    source: str
    literals: tuple[str, ...]  # one before each variable, and one after the last
    variables: tuple[str, ...]

    def __str__(self) -> str:
        return self.source

    def text(self, lookup: Lookup) -> str:
        return self.joined([lookup(name) or "" for name in self.variables])

    def url(self, lookup: Lookup, address: Lookup | None = None) -> str | None:
        """A variable at the start is an address, and without it there is none."""
        values = [quote(lookup(name) or "", safe="") for name in self.variables]
        if self.variables and not self.literals[0]:
            if not (start := (address or lookup)(self.variables[0])):
                return None
            values[0] = start.removesuffix("/") if self.literals[1].startswith("/") else start
        return self.joined(values)

    def joined(self, values: list[str]) -> str:
        pairs = zip(self.literals, [*values, ""], strict=True)
        return "".join(literal + value for literal, value in pairs)


def parse_template(source: str) -> Template:
    literals, variables, offset = [""], [], 0
    for match in _PLACEHOLDER.finditer(source):
        literals[-1] += source[offset : match.start()]
        offset = match.end()
        if name := match[1] or match[2]:
            variables.append(name.strip())
            literals.append("")
        elif source.startswith("${", match.start()):
            raise InputError(f"a ${{ in {source!r} is not closed", cure="write $$ for a dollar")
        else:
            literals[-1] += "$"
    literals[-1] += source[offset:]
    return Template(source, tuple(literals), tuple(variables))


def verbatim(text: str) -> str:
    """The source of a template that gives this very text."""
    return text.replace("$", "$$")
