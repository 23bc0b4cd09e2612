"""What bootstrapping gives, and how it is told and kept."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from desdl_scrapy.files import writing
from desdl_scrapy.page.page import Page
from desdl_scrapy.words import plural
from desdl_scrapy.wrapper.examples import Examples
from desdl_scrapy.wrapper.messages import printable_lines
from desdl_scrapy.wrapper.pattern import Pattern


@dataclass(frozen=True)
class Bootstrapped:
    """Columns are named by dotted path, and each is in `confidence` or in `missing`.

    `recognised` counts the source's objects that were found on the `pages` that were studied.
    `grounds` says in words what each confidence rests on.
    """

    pattern: Pattern
    examples: Examples
    confidence: Mapping[str, float]
    missing: Sequence[str]
    recognised: int
    pages: int
    grounds: Mapping[str, str]

    def report(self) -> str:
        """Lines for a terminal. The control characters of a column's name are not passed on."""
        width = max(map(len, [*self.confidence, *self.missing]))
        lines = [
            f"Recognised {plural(self.recognised, 'object')} on {plural(self.pages, 'page')}. "
            "Confidence by column:",
            *(
                f"  {column:{width}}  {confidence:.2f}  {self.grounds[column]}"
                for column, confidence in self.confidence.items()
            ),
            *(f"  {column:{width}}  -     not found, and has no rule" for column in self.missing),
        ]
        return printable_lines(lines)

    def save_examples(self, path: Path) -> None:
        """Writes a file for `desdl learn`. Pages that are not files go in a folder of its name."""
        named = []
        for number, example in enumerate(self.examples.examples, 1):
            file = _file_of(example.page, path.parent / f"{path.stem}-pages" / f"{number:04}")
            name = Path(os.path.relpath(file, path.parent.resolve())).as_posix()
            named.append(replace(example, name=name))
        replace(self.examples, examples=named).save(path)


def _file_of(page: Page, copy: Path) -> Path:
    if page.url.startswith("file:"):
        return Path(url2pathname(urlsplit(page.url).path))
    copy = copy.with_suffix(".xml" if page.is_xml else ".html")
    with writing(copy) as file:
        # The header that named the charset is gone, and a byte-order mark outranks the page's own.
        file.write(page.text.encode("utf-8-sig"))
    return copy.resolve()
