"""Accuracy on the corpus, from its own examples and from examples that are drawn at random."""

import argparse
import random
from pathlib import Path
from statistics import mean

from _corpus import LEARNED, Case, Score, Truth, cases, is_table, score, settled, values

from desdl_scrapy.page.page import Page
from desdl_scrapy.tables.scheme import Object
from desdl_scrapy.wrapper.examples import Example, Examples
from desdl_scrapy.wrapper.learn import learn_pattern


def cut_short(obj: Object) -> Object:
    lists = {name: cell for name, cell in obj.items() if isinstance(cell, list)}
    return obj | {
        k: list(map(cut_short, v[:3])) if is_table(v) else v[:5] for k, v in lists.items()
    }


def drawn(truth: Truth, pages: int, dice: random.Random) -> Examples:
    """Some detail pages; or two objects of a listing, and a third if it shows more columns."""
    listings = [path for path, objects in truth.items() if len(objects) > 1]
    if not listings:
        paths = dice.sample(list(truth), pages)
        return Examples([Example(Page.read(p), [settled(truth[p][0], [])], True) for p in paths])
    path = dice.choice(listings)
    objects = [cut_short(settled(each, [])) for each in truth[path]]
    columns = [set(dict(values(obj))) for obj in objects]
    chosen = dice.sample(range(len(objects)), 2)
    unseen = [len(each.difference(*(columns[n] for n in chosen))) for each in columns]
    chosen += [unseen.index(max(unseen))] * any(unseen)
    return Examples([Example(Page.read(path), [objects[n] for n in sorted(chosen)])])


def score_drawn(case: Case) -> Score:
    given = [each for each in case.examples().examples if each.complete]
    truth = case.truth() | {case.site / each.name: list(each.objects) for each in given}
    examples = drawn(truth, len(given), random.Random(case.site.name))
    taught = {each.page.url for each in examples.examples if each.complete}
    untaught = {p: objects for p, objects in truth.items() if p.resolve().as_uri() not in taught}
    return score(learn_pattern(examples), untaught)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, default=Path("../shared/corpus"))
    corpus = parser.parse_args().corpus
    if not corpus.is_dir():
        print(f"no corpus at {corpus}: skipped")
        return
    for suite in LEARNED:
        choices = {"given": Case.score} | ({} if suite == "stale" else {"drawn": score_drawn})
        for choice, scorer in choices.items():
            by_values, by_rows = map(mean, zip(*map(scorer, cases(corpus, suite)), strict=True))
            print(f"{suite}, {choice} examples: values {by_values:.3f}, rows {by_rows:.3f}")


if __name__ == "__main__":
    main()
