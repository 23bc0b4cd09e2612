"""`desdl match`: accuracy against a plain baseline as partners are taken away, and cost at size."""

import argparse
import json
import random
import re
import string
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from _offers import GOODS, named_twice, word
from scipy import sparse
from storage import DESDL, Cost, cost

Offer = dict[str, Any]
Pairs = set[tuple[str, ...]]

# The share of the products that both shops keep, and that only the first does.
OVERLAPS = ((1, 0), (0.35, 0.1), (0.2, 0.4))
PRODUCTS = 1500
MODEL = re.compile(r"(?i)(?![\d.]+-?([gm]b|mm|inch|ghz|p|'|\")$)(?=.*\d).{4,}")
COLOURS = ("black", "white", "silver", "red", "blue")


def found_pairs(first: Iterable[Offer], second: Iterable[Offer]) -> tuple[Pairs, Cost]:
    with tempfile.TemporaryDirectory() as folder:
        *shops, groups = (Path(folder, f"{name}.jsonl") for name in ("a", "b", "groups"))
        for path, offers in zip(shops, (first, second), strict=True):
            with path.open("w") as file:
                file.writelines(json.dumps(offer) + "\n" for offer in offers)
        spent = cost(*DESDL, "match", *shops, "--on", "name", "--db", "none", "-o", groups)
        members = (group["members"] for group in read(groups))
        return {tuple(offer["_id"] for offer in each) for each in members}, spent


def read(path: Path) -> list[Offer]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def accuracy(right: int, found: int, known: int) -> str:
    f1 = 2 * right / (found + known)
    return f"precision {right / found:.3f}, recall {right / known:.3f}, F1 {f1:.3f}"


def baseline(first: dict[int, str], second: dict[int, str]) -> float:
    """The F1 of mutual best matches by character n-gram TF-IDF.

    Its threshold and margin are the best for these very offers, which no user could know.
    """
    terms: dict[str, int] = {}
    names = [*first.values(), *second.values()]
    cells = [
        (1 + np.log(uses), row, terms.setdefault(gram, len(terms)))
        for row, name in enumerate(names)
        for gram, uses in Counter(grams(name)).items()
    ]
    weights, *places = zip(*cells, strict=True)
    vectors = sparse.csr_matrix((weights, places), shape=(len(names), len(terms)))
    vectors = vectors.multiply(1 + np.log(len(names) / vectors.getnnz(axis=0))).tocsr()
    vectors = sparse.diags(1 / sparse.linalg.norm(vectors, axis=1).clip(1e-9)) @ vectors
    alike = (vectors[: len(first)] @ vectors[len(first) :].T).toarray()
    best, top = alike.argmax(axis=1), alike.max(axis=1)
    lead = top - np.maximum(np.sort(alike, axis=1)[:, -2], np.sort(alike, axis=0)[-2][best])
    is_mutual = alike.argmax(axis=0)[best] == np.arange(len(first))
    is_right = np.array(list(first)) == np.array(list(second))[best]
    settings = product(np.arange(0.2, 0.8, 0.05), (0, 0.01, 0.02, 0.04, 0.08))
    choices = (is_mutual & (top >= least) & (lead >= margin) for least, margin in settings)
    known = len(first.keys() & second)
    return float(max(2 * (each & is_right).sum() / (each.sum() + known) for each in choices))


def grams(name: str) -> Iterator[str]:
    for each in re.sub(r"[^\w\s]", "", name.lower()).split():
        for size in (3, 4):
            yield from (f" {each} "[at : at + size] for at in range(len(each) + 3 - size))


def score(title: str, names: list[list[str]], seed: int) -> None:
    """`names` has, for each product, its name in the first shop and in the second."""
    for both, first_only in OVERLAPS:
        drawn = random.Random(seed).sample(range(len(names)), len(names))
        shared, end = round(both * len(names)), round((both + first_only) * len(names))
        first = {each: names[each][0] for each in sorted(drawn[:end])}
        second = {each: names[each][1] for each in drawn[end:] + drawn[:shared]}
        offers = ([{"_id": n, "name": name} for n, name in s.items()] for s in (first, second))
        found, _ = found_pairs(*offers)
        scores = accuracy(sum(one == other for one, other in found), len(found), shared)
        sizes = f"{len(first)} x {len(second)} offers, {shared} pairs"
        print(f"{title}, {sizes}: {scores}; baseline F1 {baseline(first, second):.3f}")


def real_offers(folder: Path, seed: int) -> None:
    known = {each["_id"]: each["name"] for shop in "ab" for each in read(folder / f"{shop}.jsonl")}
    pairs = map(str.split, (folder / "pairs.txt").read_text().splitlines())
    names = [[known[one], known[other]] for one, other in pairs]
    bare = [[without_models(name) for name in pair] for pair in names]
    chance = random.Random(seed)
    stocked = [
        [one.split(" ", chance.randrange(2))[-1], with_stock_number(other, chance)]
        for one, other in bare
    ]
    score(folder.name, names, seed)
    score(f"{folder.name}, no models", bare, seed)
    score(f"{folder.name}, models in one", [[a, without_models(b)] for a, b in names], seed)
    score(f"{folder.name}, stock numbers", stocked, seed)


def without_models(name: str) -> str:
    return " ".join(each for each in name.split() if not MODEL.match(each))


def with_stock_number(name: str, chance: random.Random) -> str:
    maker, _, rest = name.lower().partition(" ")
    return f"{maker} {chance.choice(['inc', 'corp', ''])} {chance.randrange(10**4, 10**7)} {rest}"


def invented_offer(product: int, shop: str) -> Offer:
    """Products come in families of four, which differ in colour and size alone."""
    family, wording = random.Random(product // 4), random.Random(f"{shop}{product}")
    brand, words = word(family, 500), [word(family, 20_000) for _ in range(7)]
    letters = "".join(family.choices(string.ascii_uppercase, k=3))
    model = f"{letters}{wording.choice(['', '-', ' '])}{family.randrange(100, 9999)}"
    colour = family.sample(COLOURS, 2)[product % 2]
    size = f"{64 << product // 2 % 2}{wording.choice(['GB', ' GB'])}"
    parts = [each for each in (*words, model) if wording.random() < 0.8]
    parts += [colour, size, word(wording, 100)]
    if shop == "b":
        wording.shuffle(parts)
    return {"_id": str(product), "name": " ".join([brand, *parts]), "price": product % 997}


def invented_offers(size: int) -> Cost:
    first = (invented_offer(product, "a") for product in range(size))
    second = (invented_offer(product + size // 2, "b") for product in range(size))
    found, spent = found_pairs(first, second)
    scores = accuracy(sum(one == other for one, other in found), len(found), size // 2)
    print(
        f"invented, {size:,} x {size:,}: {spent.seconds:.0f} s, {spent.megabytes:.0f} MB, {scores}"
    )
    return spent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, default=Path("../shared/corpus"))
    parser.add_argument("--size", type=int, default=100_000, help="invented offers in each shop")
    parser.add_argument("--seed", type=int, default=12, help="draws the partners that go")
    arguments = parser.parse_args()
    folders = sorted(path.parent for path in arguments.corpus.glob("offers/*/pairs.txt"))
    if not folders:
        print(f"No offers in {arguments.corpus}: accuracy on real offers is skipped.")
    for folder in folders:
        real_offers(folder, arguments.seed)
    for goods in GOODS:
        score(
            f"invented {goods.__name__}",
            named_twice(goods, PRODUCTS, arguments.seed),
            arguments.seed,
        )
    small, large = invented_offers(arguments.size // 10), invented_offers(arguments.size)
    print(f"ten times the offers take {large.seconds / small.seconds:.1f}x the time")


if __name__ == "__main__":
    main()
