"""What is suggested with no examples: its accuracy on real pages, and the time that it takes.

The corpus has products/ and pagers/, each with a truth.jsonl, and lists/ and dockets/, with one for
each site. `--fit` fits the weights of a price's traits again, and prints the table.
"""

import argparse
import gzip
import json
import re
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mean, median
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax

from desdl_scrapy.page.page import Page
from desdl_scrapy.page.urls import without_fragment
from desdl_scrapy.wrapper.suggest import Suggestion, suggest
from desdl_scrapy.wrapper.suggest.details import Subject
from desdl_scrapy.wrapper.suggest.outline import Outline
from desdl_scrapy.wrapper.suggest.price_weights import PRICE_WEIGHTS

NOWHERE = "https://site.example/a/b"
TRAITS = list(PRICE_WEIGHTS)
# Before fitting, a trait is only known to speak for or against.
PRIOR = np.sign(list(PRICE_WEIGHTS.values()))
PULL_TO_PRIOR = 0.5
MARKUP = re.compile(r"ld\+json|itemprop|itemscope|(?:product|og):(?:sale_)?price")

Truth = dict[str, Any]
seconds: list[tuple[float, float]] = []  # to suggest, and only to parse


def lines(file: Path) -> list[Truth]:
    return [json.loads(line) for line in file.read_text("utf-8").split("\n") if line]


def page_of(folder: Path, truth: Truth) -> Page:
    body = (folder / truth["page"]).read_bytes()
    body = gzip.decompress(body) if truth["page"].endswith(".gz") else body
    return Page(body, truth.get("url", NOWHERE))


def timed(page: Page) -> Suggestion:
    started = time.process_time()
    assert page.document is not None
    parsed = time.process_time()
    found = suggest(page)
    seconds.append((time.process_time() - started, parsed - started))
    return found


def f1(wanted: Counter[Any], found: Counter[Any]) -> float:
    return 2 * (wanted & found).total() / (wanted.total() + found.total() or 1)


def products(folder: Path) -> str:
    truths = lines(folder / "truth.jsonl")
    found = [
        {"availability": "InStock"} | (timed(page_of(folder, t)).objects() or [{}])[0]
        for t in truths
    ]
    scores = []
    for column in ("price", "sku", "availability"):
        read = float if column == "price" else str
        pairs = [
            (list(map(read, t[column])), each.get(column))
            for t, each in zip(truths, found, strict=True)
        ]
        right = sum(value in labels for labels, value in pairs)
        given = sum(bool(labels) + (value is not None) for labels, value in pairs)
        scores.append(f"{column} {2 * right / given:.3f}")
    return f"{len(truths)} pages, F1 of {', '.join(scores)}"


def pagers(folder: Path) -> str:
    def is_right(truth: Truth) -> bool:
        link = timed(page_of(folder, truth)).next
        labels = [unquote(without_fragment(each)) for each in truth["next"]]
        return unquote(without_fragment(link.url)) in labels if link else not labels

    truths = lines(folder / "truth.jsonl")
    return f"{len(truths)} pages, next page right on {mean(map(is_right, truths)):.3f}"


def rows_f1(wanted: Sequence[Truth], found: Sequence[Truth]) -> float:
    """Each labelled column is paired with the suggested one that agrees best."""

    def column(objects: Sequence[Truth], name: str, usual: dict[str, str]) -> list[str | None]:
        cells = (each.get(name) or None for each in objects)
        texts = (cell and str(cell["any"][0] if isinstance(cell, dict) else cell) for cell in cells)
        return [text and usual.get(text, text) for text in texts]

    offered = {name for each in found for name in each}
    labelled, paired = [], []
    for name in {name for each in wanted for name in each}:
        spellings = (each[name]["any"] for each in wanted if isinstance(each.get(name), dict))
        usual = {text: texts[0] for texts in spellings for text in texts}
        labelled.append(column(wanted, name, usual))
        values = Counter(filter(None, labelled[-1]))
        choices = [column(found, other, usual) for other in sorted(offered)] or [[]]
        paired.append(max(choices, key=lambda each: f1(values, Counter(filter(None, each)))))
    return f1(Counter(zip(*labelled, strict=True)), Counter(zip(*paired, strict=True)))


def listings(folder: Path) -> str:
    def is_flat(truth: Truth) -> bool:
        lists = (
            cell for each in truth["objects"] for cell in each.values() if isinstance(cell, list)
        )
        return not any(isinstance(item, dict) for cell in lists for item in cell)

    firsts = {file.parent: lines(file)[0] for file in sorted(folder.glob("*/truth.jsonl"))}
    scores = [
        rows_f1(truth["objects"], timed(page_of(site, truth)).objects(with_spares=True))
        for site, truth in firsts.items()
        if is_flat(truth)
    ]
    return f"{len(scores)} sites, F1 of whole rows {mean(scores):.3f}"


class Choice(NamedTuple):
    """A page's amounts: a row of traits for each, and whether it is the labelled price."""

    shop: str
    has_markup: bool
    traits: np.ndarray
    is_right: np.ndarray


def choices(folder: Path) -> Iterator[Choice]:
    """Each page counts twice: as it is, and with its structured data made unreadable."""
    for truth in lines(folder / "truth.jsonl"):
        whole = page_of(folder, truth)
        # Some labels take the mark in $24.990 for a decimal point.
        labels = {float(each) * scale for each in truth["price"] for scale in (1, 1000)}
        for page in (whole, Page(MARKUP.sub("x", whole.text), whole.url)):
            amounts = Subject(Outline(page)).amounts
            is_right = [
                any(abs(e.value.meaning - label) < 1e-6 for label in labels) for e in amounts
            ]
            traits = [[each.traits.get(name, 0) for name in TRAITS] for each in amounts]
            shop = (urlsplit(whole.url).hostname or "").removeprefix("www.").split(".")[0]
            if labels:
                yield Choice(shop, page is whole, np.array(traits, float), np.array(is_right))


def fitted(cases: Sequence[Choice]) -> np.ndarray:
    """A conditional logit, in which each shop counts alike."""
    cases = [each for each in cases if each.is_right.any()]
    pages = Counter(each.shop for each in cases)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        total = PULL_TO_PRIOR * np.sum((weights - PRIOR) ** 2)
        slope = 2 * PULL_TO_PRIOR * (weights - PRIOR)
        for shop, _, traits, is_right in cases:
            scores, share = traits @ weights, 4 / pages[shop]
            total += share * (logsumexp(scores) - logsumexp(scores[is_right]))
            slope += share * (
                softmax(scores) @ traits - softmax(scores[is_right]) @ traits[is_right]
            )
        return total, slope

    return minimize(loss, PRIOR, jac=True, method="L-BFGS-B").x


def fit(folder: Path) -> None:
    cases = list(choices(folder))
    shops = {each.shop for each in cases}
    without = {shop: fitted([each for each in cases if each.shop != shop]) for shop in shops}
    for has_markup in (True, False):
        right = [
            len(traits) > 0 and is_right[np.argmax(traits @ without[shop])]
            for shop, marked, traits, is_right in cases
            if marked == has_markup
        ]
        how = "as they are" if has_markup else "without markup"
        print(
            f"pages {how}, each of {len(shops)} shops left out: {sum(right)} of {len(right)} right"
        )
    for name, weight in zip(TRAITS, fitted(cases), strict=True):
        print(f'    "{name}": {weight:.2f},')


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, default=Path("../shared/corpus"))
    parser.add_argument("--fit", action="store_true")
    arguments = parser.parse_args()
    if not arguments.corpus.is_dir():
        print(f"no corpus at {arguments.corpus}: skipped")
    elif arguments.fit:
        fit(arguments.corpus / "products")
    else:
        suites = {"products": products, "pagers": pagers, "lists": listings, "dockets": listings}
        for name, score in suites.items():
            print(f"{name}: {score(arguments.corpus / name)}")
        whole, ratio = median(s for s, _ in seconds), median(s / parse for s, parse in seconds)
        print(f"CPU for the median page: {whole:.2f} s, or {ratio:.0f} times its parsing")
        print(f"CPU for the slowest page: {max(seconds)[0]:.2f} s")


if __name__ == "__main__":
    main()
