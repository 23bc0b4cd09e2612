"""`desdl bootstrap`: accuracy of its examples and patterns, and cost as the source grows."""

import argparse
import random
import string
import tempfile
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from statistics import mean

from _corpus import BOOTSTRAPPED, Score, Truth, cases, score, settled, values
from storage import DESDL, cost

from desdl_scrapy.tables.repository import write_repository
from desdl_scrapy.tables.scheme import Object
from desdl_scrapy.wrapper.bootstrap import Bootstrapped
from desdl_scrapy.wrapper.pattern import Pattern

SIZES = (10_000, 100_000)
PAGES, ROWS = 10, 20


def right_examples(result: Bootstrapped, truth: Truth) -> tuple[int, int]:
    """How many of the values that the learner was taught are right, and how many there are."""
    labelled = {path.resolve().as_uri(): objects for path, objects in truth.items()}
    right = given = 0
    for example in (each for each in result.examples.examples if each.page.url in labelled):
        objects = list(example.objects)
        chosen, true = (
            Counter(value for each in side for value in values(settled(each, objects)))
            for side in (objects, labelled[example.page.url])
        )
        right += (chosen & true).total()
        given += chosen.total()
    return right, given


def report_accuracy(corpus: Path) -> None:
    for suite in BOOTSTRAPPED:
        scores, right, given = [], 0, 0
        for case in cases(corpus, suite):
            result = case.bootstrapped()
            scores.append(each := score(result.pattern, case.truth()) if result else Score())
            if each.rows < 1:
                print(f"  {case.site.name}: values F1 {each.values:.3f}, rows F1 {each.rows:.3f}")
            counts = right_examples(result, case.truth()) if result else (0, 0)
            right, given = right + counts[0], given + counts[1]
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
