"""`desdl match`: accuracy on real offers as their partners are taken away, and cost at size."""

import argparse
import json
import random
import string
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from storage import DESDL, Cost, cost

Offer = dict[str, Any]
Pairs = set[tuple[str, ...]]

# The share of the products that both shops keep, and that only the first does.
OVERLAPS = ((1, 0), (0.5, 0.25), (0.3, 0.05), (0.2, 0.4), (0.08, 0.16))
SEEDS = (11, 12, 13)
SYLLABLES = [first + second for first in "bcdfghklmnprstvz" for second in "aeiou"]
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


def real_offers(folder: Path) -> None:
    offers = {each["_id"]: each for shop in "ab" for each in read(folder / f"{shop}.jsonl")}
    pairs = [tuple(line.split()) for line in (folder / "pairs.txt").read_text().splitlines()]
    for both, first_only in OVERLAPS:
        right = given = expected = 0
        for seed in SEEDS:
            drawn = random.Random(seed).sample(pairs, len(pairs))
            shared, end = round(both * len(pairs)), round((both + first_only) * len(pairs))
            first = sorted(one for one, _ in drawn[:end])
            second = sorted(other for _, other in drawn[:shared] + drawn[end:])
            found, _ = found_pairs(map(offers.__getitem__, first), map(offers.__getitem__, second))
            right += len(found.intersection(drawn[:shared]))
            given += len(found)
            expected += shared
        sizes = f"{len(first)} x {len(second)} offers, {shared} pairs"
        print(f"{folder.name}, {sizes}: {accuracy(right, given, expected)}")


def word(chance: random.Random, vocabulary: int) -> str:
    """A few words are very common and most are rare, as in real names."""
    rank = int(vocabulary ** chance.random())
    return "".join(random.Random(f"{vocabulary}/{rank}").choices(SYLLABLES, k=2 + rank % 3))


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
    arguments = parser.parse_args()
    folders = sorted(path.parent for path in arguments.corpus.glob("offers/*/pairs.txt"))
    if not folders:
        print(f"No offers in {arguments.corpus}: accuracy on real offers is skipped.")
    for folder in folders:
        real_offers(folder)
    small, large = invented_offers(arguments.size // 10), invented_offers(arguments.size)
    print(f"ten times the offers take {large.seconds / small.seconds:.1f}x the time")


if __name__ == "__main__":
    main()
