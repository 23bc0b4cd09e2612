"""Rules, the paper's avp-patterns: where a column's values stand, and which part of the text."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from desdl_scrapy.errors import PageError
from desdl_scrapy.page.regexes import compile_regex
from desdl_scrapy.page.tree import Element, visible_text
from desdl_scrapy.wrapper.labels import Label, Scan
from desdl_scrapy.wrapper.places import TEXT, Place, ReadMode, has_own_text
from desdl_scrapy.wrapper.struck import without_struck

REGEX_SECONDS = 1.0


@dataclass(frozen=True, order=True)
class Cut:
    """The part of a text that is the value: group 1 of `regex`, then split into a list."""

    regex: str = ""
    split: str = ""

    def values(self, text: str) -> list[tuple[str, int]]:
        """Each value, with its offset in the text. Raises TimeoutError."""
        offset = 0
        if self.regex:
            match = compile_regex(self.regex).search(text, timeout=REGEX_SECONDS)
            if match is None:
                return []
            group = min(match.re.groups, 1)
            text, offset = match[group] or "", match.start(group)
        parts = (
            compile_regex(self.split).split(text, timeout=REGEX_SECONDS) if self.split else [text]
        )
        return [(part.strip(), offset) for part in parts if part and not part.isspace()]


@dataclass(frozen=True)
class Rule:
    """Reads the elements that match `css`, and keeps the places that pass the other tests.

    A rule that reads `schema` needs no `css`. `part` counts an element's text nodes or lines from
    1, or back from -1, and `cell` a table's columns. Where a row has several places, one in an
    element that also matches `prefer` wins. A `fallback` is used only for a row in which the rules
    before it find nothing. `own_text` says whether the element has text outside its children. Only
    a witness has `votes`.
    """

    css: str
    reading: ReadMode = TEXT
    part: int = 0
    labels: tuple[Label, ...] = ()
    like: str = ""
    cut: Cut = Cut()
    prefer: str = ""
    fallback: bool = False
    cell: int = 0
    own_text: bool | None = None
    votes: float = 0

    def elements(self, scan: Scan) -> list[Element]:
        """What the rule selects when it marks out rows, which need have no text."""
        return [
            element
            for element in scan.page.document.select(self.css)
            if self._is_labelled(Place.whole(element), scan)
        ]

    def find(
        self,
        scan: Scan,
        css: str = "",
        *,
        skip_struck: bool = False,
        where: Callable[[Element], object] | None = None,
        limit: int | None = None,
    ) -> list[tuple[str, int, Place]]:
        """Each value, up to `limit`, with its offset and its place.

        `css` stands in for the rule's own, and `where` says which elements are worth reading.
        """
        css, reading = css or self.css, self.reading
        places = self._places(scan, css, where)
        if skip_struck and reading.is_visible:
            texts = ((without_struck(each.text, each.element), each) for each in places)
            places = (each._replace(text=text) for text, each in texts if text)
        try:
            like = compile_regex(self.like).search if self.like else None
            found = (
                (value, offset, place)
                for place in places
                if like is None or like(place.text, timeout=REGEX_SECONDS)
                for value, offset in self.cut.values(place.text)
            )
            return list(islice(found, limit))
        except TimeoutError as error:
            cause = f"a regular expression of the pattern ran for over {REGEX_SECONDS:g} s"
            raise PageError(cause, cure=f"simplify it in the rule for {css or reading}") from error
        except MemoryError as error:  # how the regex package ends an endless recursion
            cause = "a regular expression of the pattern ran out of memory"
            raise PageError(cause, cure=f"simplify it in the rule for {css or reading}") from error

    def _places(
        self, scan: Scan, css: str, where: Callable[[Element], object] | None
    ) -> Iterator[Place]:
        page, reading = scan.page, self.reading
        if not css:
            for place in reading.schema_places(page):
                if (not where or where(place.element)) and self._admits(place, scan):
                    yield place
            return
        for element in page.document.select(css):
            if where and not where(element):
                continue
            if reading.kind != "text":
                places = reading.places(element, page, with_hidden=scan.is_literal)
                yield from (each for each in places if self._admits(each, scan))
            # Reading a text is slow, so the tests that do not need it come first.
            elif self._admits(Place.whole(element), scan) and (
                text := visible_text(element, with_hidden=scan.is_literal)
            ):
                yield Place.whole(element, text)

    def _admits(self, place: Place, scan: Scan) -> bool:
        if self.part and self.part not in place.parts:
            return False
        if self.cell and self.cell != scan.column_number(place.element):
            return False
        if self.own_text is not None and self.own_text != has_own_text(place.element):
            return False
        return not self.labels or self._is_labelled(place, scan)

    def _is_labelled(self, place: Place, scan: Scan) -> bool:
        return all(scan.bears(place, label) for label in self.labels)


@dataclass(frozen=True)
class ColumnRules:
    """`rules` find the values between them. Each of the `witnesses` finds them all another way.

    A `shared` column is written once for the rows that follow, as a heading is.
    """

    name: str
    rules: tuple[Rule, ...]
    is_list: bool = False
    shared: bool = False
    witnesses: tuple[Rule, ...] = ()
    skip_struck: bool = False


@dataclass(frozen=True)
class TableRules:
    """A table's columns in page order, and what makes a row.

    A row is the whole "page", an element that one of the rules selects, or, with no element
    around it, a run of values in "order".
    """

    name: str
    rows: Literal["page", "order"] | tuple[Rule, ...]
    columns: tuple["ColumnRules | TableRules", ...]

    def walk(self, path: str = "") -> Iterator[tuple[str, "ColumnRules | TableRules"]]:
        """The table and each column in it, at any depth, with its dotted path."""
        yield path, self
        for column in self.columns:
            if isinstance(column, TableRules):
                yield from column.walk(join_path(path, column.name))
            else:
                yield join_path(path, column.name), column


def join_path(path: str, name: str) -> str:
    return f"{path}.{name}" if path else name
