"""The manual's pages, and the examples in them."""

import re
import shlex
from dataclasses import dataclass

from tests.support import ROOT

PAGES = {
    page.relative_to(ROOT).as_posix().removeprefix("docs/"): page
    for page in sorted(ROOT.glob("docs/**/*.md"))
} | {"../README.md": ROOT / "README.md"}
_PART = re.compile(r"(?ms)^#+ ([^\n]*)|^```(\w*)\n(.*?)^```\n(?:```(json|text)\n(.*?)^```\n)?")


@dataclass
class Example:
    """A block of code. A `json` or `text` block directly beneath it shows its result."""

    page: str
    heading: str
    language: str
    code: str
    result_language: str
    result: str

    def __str__(self):
        return f"{self.page}: {self.heading}"

    @property
    def lines(self):
        return self.code.replace("\\\n", " ").splitlines()

    @property
    def commands(self):
        return [shlex.split(line, comments=True) for line in self.lines]


def examples(language, *pages):
    found = []
    for page in pages or PAGES:
        heading = ""
        for title, *block in _PART.findall(PAGES[page].read_text()):
            heading = title or heading
            if block[0] == language:
                found.append(Example(page, heading, *block))
    return found


def is_part_of(shown, found):
    """A result in the manual may leave out columns, at any depth, but no row of an inner table."""
    if isinstance(shown, dict) and isinstance(found, dict):
        return all(is_part_of(cell, found.get(name)) for name, cell in shown.items())
    if isinstance(shown, list) and isinstance(found, list):
        return len(shown) == len(found) and all(map(is_part_of, shown, found))
    return shown == found
