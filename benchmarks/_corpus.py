"""The corpus's suites of labelled sites, and how a pattern is scored on one.

Both figures are F1. Values are (column, value) pairs, page by page. Rows are whole unnested rows,
so a value that is attached to the wrong object is wrong there.
"""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from desdl_scrapy.page.page import Page
from desdl_scrapy.tables.repository import read_repository
from desdl_scrapy.tables.scheme import Object
from desdl_scrapy.wrapper.bootstrap import Bootstrapped, TooLittleOverlapError, bootstrap
from desdl_scrapy.wrapper.examples import Examples
from desdl_scrapy.wrapper.learn import learn_pattern
from desdl_scrapy.wrapper.pattern import Pattern

Truth = dict[Path, list[Object]]

LEARNED = ("detail", "lists", "modern", "dockets", "stale")
BOOTSTRAPPED = ("rebuild", "redesign", "adapt")
_FOLDERS = {"rebuild": ("detail", "lists"), "stale": ("redesign",)}


class Score(NamedTuple):
    values: float = 0
    rows: float = 0


@dataclass(frozen=True)
class Case:
    """`folder` has what is learned from, and `site` the pages that are scored."""

    suite: str
    folder: Path
    site: Path

    def truth(self) -> Truth:
        lines = map(json.loads, (self.site / "truth.jsonl").read_bytes().splitlines())
        return {self.site / line["page"]: line["objects"] for line in lines}

    def examples(self) -> Examples:
        return Examples.load(self.folder / "examples.json")

    def bootstrapped(self) -> Bootstrapped | None:
        pages = [Page.read(path) for path in sorted((self.site / "pages").iterdir())]
        if self.suite == "rebuild":
            source = _earlier_harvest(self.truth())
        else:
            source = list(read_repository(self.folder / "repository.jsonl"))
        try:
            return bootstrap(source, pages)
        except TooLittleOverlapError:
            return None

    def score(self) -> Score:
        if self.suite in LEARNED:
            return score(learn_pattern(self.examples()), self.truth())
        result = self.bootstrapped()
        return score(result.pattern, self.truth()) if result else Score()


def cases(corpus: Path, suite: str) -> Iterator[Case]:
    for name in _FOLDERS.get(suite, (suite,)):
        for folder in sorted(each for each in corpus.glob(f"{name}/*") if each.is_dir()):
            target = folder / "target"
            site = (folder / target.read_text().strip()).resolve() if target.exists() else folder
            yield Case(suite, folder, site)


def _earlier_harvest(truth: Truth) -> list[Object]:
    """Every other object of the site. In a fifth of those the amounts of money differ."""

    def repriced(cell: object) -> object:
        if not isinstance(cell, str):
            return cell
        return re.sub(r"(?<=[$£€])\d", lambda digit: str(int(digit[0]) % 9 + 1), cell)

    objects = [settled(each, []) for page in truth.values() for each in page][::2]
    return [
        {name: repriced(cell) for name, cell in each.items()} if number % 5 == 4 else each
        for number, each in enumerate(objects)
    ]


def score(pattern: Pattern, truth: Truth) -> Score:
    found = {path: pattern.extract(Page.read(path)) for path in truth}
    wanted = {path: [settled(each, found[path]) for each in truth[path]] for path in truth}
    return Score(_f1(wanted, found, values), _f1(wanted, found, _rows))


def settled(obj: Object, found: list[Object]) -> Object:
    """A label {"any": […]} allows several spellings: the one that was found, else the first."""
    seen = {pair for each in found for pair in values(each)}

    def pick(cell: Any, path: str) -> Any:
        if isinstance(cell, list):
            return [pick(each, path) for each in cell]
        if not isinstance(cell, dict):
            return cell
        if "any" in cell:
            return max(cell["any"], key=lambda spelling: (path, spelling) in seen)
        return {name: pick(each, f"{path}.{name}") for name, each in cell.items()}

    return {name: pick(cell, name) for name, cell in obj.items()}


def values(obj: Object, above: str = "") -> Iterator[tuple[str, str]]:
    for name, cell in obj.items():
        for each in cell if isinstance(cell, list) else [cell]:
            if isinstance(each, dict):
                yield from values(each, f"{above}{name}.")
            elif each:
                yield above + name, each


def is_table(cell: Any) -> bool:
    return isinstance(cell, list) and bool(cell) and isinstance(cell[0], dict)


def _rows(obj: Object, above: tuple[Any, ...] = ()) -> Iterator[tuple[Any, ...]]:
    own = (*above, *sorted(values({k: v for k, v in obj.items() if not is_table(v)})))
    inner = [row for cell in obj.values() if is_table(cell) for row in cell]
    for row in inner:
        yield from _rows(row, own)
    if not inner:
        yield own


def _f1(truth: Truth, found: Truth, parts: Callable[[Object], Iterator[Any]]) -> float:
    wanted, given = (
        Counter((path, part) for path in side for obj in side[path] for part in parts(obj))
        for side in (truth, found)
    )
    return 2 * (wanted & given).total() / (wanted.total() + given.total())
