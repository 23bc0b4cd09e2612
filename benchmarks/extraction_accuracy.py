"""Accuracy on the corpus, from its own examples and from examples that are drawn at random.

Both figures are F1, averaged over sites. Values are (column, value) pairs, page by page. Rows are
whole unnested rows, so a value that is attached to the wrong object is wrong there.
"""

import argparse
import json
import random
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import mean
from typing import Any

from desdl_scrapy.page.page import Page
from desdl_scrapy.tables.scheme import Object
from desdl_scrapy.wrapper.examples import Example, Examples
from desdl_scrapy.wrapper.learn import learn

Truth = dict[Path, list[Object]]


def values(obj: Object, above: str = "") -> Iterator[tuple[str, str]]:
    for name, cell in obj.items():
        for each in cell if isinstance(cell, list) else [cell]:
            if isinstance(each, dict):
                yield from values(each, f"{above}{name}.")
            elif each:
                yield above + name, each


def is_table(cell: Any) -> bool:
    return isinstance(cell, list) and bool(cell) and isinstance(cell[0], dict)


def rows(obj: Object, above: tuple[Any, ...] = ()) -> Iterator[tuple[Any, ...]]:
    own = (*above, *sorted(values({k: v for k, v in obj.items() if not is_table(v)})))
    inner = [row for cell in obj.values() if is_table(cell) for row in cell]
    for row in inner:
        yield from rows(row, own)
    if not inner:
        yield own


def settled(obj: Object, found: list[Object]) -> Object:
    """A label {"any": […]} allows several spellings: the one that was found, else the first."""
    return {
        name: max(cell["any"], key=[each.get(name) for each in found].__contains__)
        if isinstance(cell, dict)
        else cell
        for name, cell in obj.items()
    }


def f1(truth: Truth, found: Truth, parts: Callable[[Object], Iterator[Any]]) -> float:
    wanted = Counter((p, x) for p in truth for o in truth[p] for x in parts(settled(o, found[p])))
    given = Counter((p, x) for p in found for o in found[p] for x in parts(o))
    return 2 * (wanted & given).total() / (wanted.total() + given.total())


def cut_short(obj: Object) -> Object:
    lists = {name: cell for name, cell in obj.items() if isinstance(cell, list)}
    return obj | {
        k: list(map(cut_short, v[:3])) if is_table(v) else v[:5] for k, v in lists.items()
    }


def drawn(truth: Truth, dice: random.Random) -> Examples:
    """Three detail pages; or two objects of a listing, and a third if it shows more columns."""
    listings = [path for path, objects in truth.items() if len(objects) > 1]
    if not listings:
        paths = dice.sample(list(truth), 3)
        return Examples([Example(Page.read(p), [settled(truth[p][0], [])], True) for p in paths])
    path = dice.choice(listings)
    objects = list(map(cut_short, truth[path]))
    columns = [set(dict(values(obj))) for obj in objects]
    chosen = dice.sample(range(len(objects)), 2)
    unseen = [len(each.difference(*(columns[n] for n in chosen))) for each in columns]
    chosen += [unseen.index(max(unseen))] * any(unseen)
    return Examples([Example(Page.read(path), [objects[n] for n in sorted(chosen)])])


def score(site: Path, is_drawn: bool) -> tuple[float, float]:
    lines = map(json.loads, (site / "truth.jsonl").read_bytes().splitlines())
    truth = {site / line["page"]: line["objects"] for line in lines}
    examples = Examples.load(site / "examples.json")
    if is_drawn:
        truth |= {site / e.name: list(e.objects) for e in examples.examples if e.complete}
        examples = drawn(truth, random.Random(site.name))
        taught = {each.page.url for each in examples.examples if each.complete}
        truth = {p: objects for p, objects in truth.items() if p.resolve().as_uri() not in taught}
    pattern = learn(examples).pattern
    found = {path: pattern.extract(Page.read(path)) for path in truth}
    return f1(truth, found, values), f1(truth, found, rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, default=Path("../shared/corpus"))
    corpus = parser.parse_args().corpus
    if not corpus.is_dir():
        print(f"no corpus at {corpus}: skipped")
        return
    for suite in ("detail", "lists"):
        sites = sorted(path.parent for path in corpus.glob(f"{suite}/*/examples.json"))
        for choice in ("given", "drawn"):
            scores = [score(site, choice == "drawn") for site in sites]
            by_values, by_rows = map(mean, zip(*scores, strict=True))
            print(f"{suite}, {choice} examples: values {by_values:.3f}, rows {by_rows:.3f}")


if __name__ == "__main__":
    main()
