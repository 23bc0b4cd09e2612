"""Fits the learner's weights on the corpus, and scores the fit with whole sites left out.

Tables are drawn at random around the present one, and each is scored on every site. The fit is the
table with the best mean, if it lowers no suite. For the figures with sites left out, each site is
scored by the table that the same choice makes from all the other sites.
"""

import argparse
import random
import re
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from statistics import mean

from _corpus import BOOTSTRAPPED, LEARNED, Case, Score, cases

from desdl_scrapy.wrapper import weights
from desdl_scrapy.wrapper.weights import WEIGHTS

Table = dict[str, float]
Scores = dict[Case, Score]

MOVED = 0.3  # of the weights, in each table that is drawn
SPREAD = 0.25  # of the logarithm of the factor by which one moves


def drawn(table: Table, dice: random.Random) -> Table:
    return {
        name: round(weight * dice.lognormvariate(0, SPREAD), 2) if dice.random() < MOVED else weight
        for name, weight in table.items()
    }


def scored(table: Table, every: Sequence[Case]) -> Scores:
    for name, weight in table.items():
        setattr(WEIGHTS, name, weight)
    return {case: case.score() for case in every}


def by_suite(scores: Scores) -> dict[str, Score]:
    suites = dict.fromkeys(case.suite for case in scores)
    own = {suite: [scores[case] for case in scores if case.suite == suite] for suite in suites}
    return {suite: Score(*map(mean, zip(*each, strict=True))) for suite, each in own.items()}


def choose(trials: Sequence[Scores], left_out: str = "") -> int:
    """The number of the best trial. The first is the present table, and wins a tie."""
    kept = ({c: s for c, s in each.items() if c.site.name != left_out} for each in trials)
    means = [[sum(score) for score in by_suite(each).values()] for each in kept]
    is_harmless = [all(a >= b for a, b in zip(each, means[0], strict=True)) for each in means]
    return max(range(len(trials)), key=lambda number: (is_harmless[number], sum(means[number])))


def write(table: Table) -> None:
    path = Path(weights.__file__)
    line = re.compile(r"(?m)^    (\w+): float = [\d.]+")
    text = line.sub(
        lambda m: f"    {m[1]}: float = {table[m[1]]}", path.read_text(encoding="utf-8")
    )
    path.write_text(text, encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, default=Path("../shared/corpus"))
    parser.add_argument(
        "--suites", nargs="+", choices=LEARNED + BOOTSTRAPPED, default=[*LEARNED, "redesign"]
    )
    parser.add_argument("--tables", type=int, default=2, help="how many to draw")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--write", action="store_true", help="put the fit into weights.py")
    options = parser.parse_args()
    if not options.corpus.is_dir():
        print(f"no corpus at {options.corpus}: skipped")
        return
    every = [case for suite in options.suites for case in cases(options.corpus, suite)]
    present, dice = asdict(WEIGHTS), random.Random(options.seed)
    tables = [present, *(drawn(present, dice) for _ in range(options.tables))]
    trials = []
    for number, table in enumerate(tables):
        trials.append(scored(table, every))
        figures = (
            f"{suite} {s.values:.3f}/{s.rows:.3f}" for suite, s in by_suite(trials[-1]).items()
        )
        print(f"table {number}: {', '.join(figures)}", flush=True)
    best = choose(trials)
    held_out = by_suite({case: trials[choose(trials, case.site.name)][case] for case in every})
    print(f"the fit is table {best}")
    for suite, fitted in by_suite(trials[best]).items():
        print(
            f"{suite}: values {fitted.values:.3f}, rows {fitted.rows:.3f}; with sites left out, "
            f"{held_out[suite].values:.3f} and {held_out[suite].rows:.3f}"
        )
    if options.write:
        write(tables[best])


if __name__ == "__main__":
    main()
