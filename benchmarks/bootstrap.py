"""`desdl bootstrap`: accuracy of its examples and patterns, and cost as the source grows."""

import argparse
import json
import random
import re
import string
import tempfile
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from extraction_accuracy import f1, rows, settled, values
from storage import DESDL, cost

from desdl_scrapy.page.page import Page
from desdl_scrapy.tables.repository import read_repository, write_repository
from desdl_scrapy.tables.scheme import Object
from desdl_scrapy.wrapper.bootstrap import TooLittleOverlapError, bootstrap
from desdl_scrapy.wrapper.pattern import Pattern

SIZES = (10_000, 100_000)
PAGES, ROWS = 10, 20


class Score(NamedTuple):
    values: float = 0
    rows: float = 0
    right_examples: int = 0
    examples: int = 0


def truth_of(site: Path) -> dict[Path, list[Object]]:
    lines = map(json.loads, (site / "truth.jsonl").read_bytes().splitlines())
    return {site / line["page"]: line["objects"] for line in lines}


def earlier_harvest(site: Path) -> list[Object]:
    """Every other object of the site. In a fifth of those the amounts of money differ."""

    def repriced(cell: object) -> object:
        if not isinstance(cell, str):
            return cell
        return re.sub(r"(?<=[$£€])\d", lambda digit: str(int(digit[0]) % 9 + 1), cell)

    objects = [settled(each, []) for page in truth_of(site).values() for each in page][::2]
    return [
        {name: repriced(cell) for name, cell in each.items()} if number % 5 == 4 else each
        for number, each in enumerate(objects)
    ]


def score(source: list[Object], site: Path) -> Score:
    pages = {path: Page.read(path) for path in sorted((site / "pages").iterdir())}
    try:
        result = bootstrap(source, list(pages.values()))
    except TooLittleOverlapError:
        return Score()
    labelled = {pages[path]: objects for path, objects in truth_of(site).items()}
    found = {page: result.pattern.extract(page) for page in labelled}
    truth = {page: [settled(each, found[page]) for each in labelled[page]] for page in labelled}
    right = given = 0
    for example in result.examples.examples:
        if example.page in truth:
            chosen, true = (
                Counter(value for each in objects for value in values(each))
                for objects in (example.objects, truth[example.page])
            )
            right += (chosen & true).total()
            given += chosen.total()
    return Score(f1(truth, found, values), f1(truth, found, rows), right, given)


def cases(corpus: Path, suite: str) -> Iterator[tuple[list[Object], Path]]:
    if suite == "adapt":
        for target in sorted(corpus.glob("adapt/*/target")):
            source = read_repository(target.with_name("repository.jsonl"))
            yield list(source), (target.parent / target.read_text().strip()).resolve()
    else:
        for folder in ("detail", "lists"):
            for truth in sorted(corpus.glob(f"{folder}/*/truth.jsonl")):
                yield earlier_harvest(truth.parent), truth.parent


def report_accuracy(corpus: Path) -> None:
    for suite in ("rebuild", "adapt"):
        scores = []
        for source, site in cases(corpus, suite):
            scores.append(each := score(source, site))
            if each.rows < 1:
                print(f"  {site.name}: values F1 {each.values:.3f}, rows F1 {each.rows:.3f}")
        right, given = sum(s.right_examples for s in scores), sum(s.examples for s in scores)
        print(
            f"{suite}: {len(scores)} sites, values F1 {mean(s.values for s in scores):.3f}, "
            f"rows F1 {mean(s.rows for s in scores):.3f}; "
            f"{right} of {given} example values right ({right / (given or 1):.1%})"
        )


def books(count: int) -> Iterator[Object]:
    """With few words to go round, so that most books share some with every page."""
    dice = random.Random(1)
    words = ["".join(dice.choices(string.ascii_lowercase, k=6)).title() for _ in range(3000)]
    for number in range(count):
        yield {
            "title": " ".join(dice.choices(words, k=dice.randint(2, 5))),
            "author": " ".join(dice.choices(words[:400], k=2)),
            "isbn": f"978{number * 7919:010}",
            "price": f"${dice.randrange(300, 9000) / 100:.2f}",
        }


def report_cost() -> None:
    row = "<li><h3>{title}</h3><p>by {author}</p><small>ISBN {isbn}</small><b>{price}</b>"
    costs = []
    for size in SIZES:
        shown = list(islice(books(size), 0, None, size // (PAGES * ROWS)))
        bodies = [
            f"<ul>{''.join(row.format(**each) for each in shown[start : start + ROWS])}</ul>"
            for start in range(0, len(shown), ROWS)
        ]
        with tempfile.TemporaryDirectory() as name:
            source, output = Path(name, "books.jsonl"), Path(name, "books.oep.json")
            write_repository(books(size), source)
            for number, body in enumerate(bodies):
                Path(name, f"{number}.html").write_text(body)
            costs.append(spent := cost(*DESDL, "bootstrap", source, name, "-o", output))
            pattern = Pattern.load(output)
        is_right = [each for body in bodies for each in pattern.extract(body)] == shown
        print(
            f"{size:,} objects, {PAGES} pages: {spent.seconds:.1f} s of CPU, "
            f"{spent.megabytes:.0f} MB; the pattern is {'right' if is_right else 'WRONG'}"
        )
    small, large = costs
    print(
        f"{SIZES[1] // SIZES[0]} times the objects: {large.seconds / small.seconds:.1f} times the "
        f"time, {large.megabytes / small.megabytes:.1f} times the memory"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, default=Path("../shared/corpus"))
    corpus = parser.parse_args().corpus
    report_cost()
    if corpus.is_dir():
        report_accuracy(corpus)
    else:
        print(f"no corpus at {corpus}: accuracy is skipped")


if __name__ == "__main__":
    main()
