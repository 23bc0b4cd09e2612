"""What a user has said about two offers."""

from collections.abc import Iterable
from dataclasses import dataclass

from desdl_scrapy.prices.matching.offers import split_key


@dataclass(frozen=True)
class Decision:
    """The offers with these two keys are the same product, or are not."""

    one: str
    other: str
    same: bool


def renamed_shops(decisions: Iterable[Decision], keys: Iterable[str]) -> list[str]:
    """The shops that decisions name, and that are absent, though the offers seem to be there."""
    present = {split_key(key) for key in keys}
    shops, digests = {shop for shop, _ in present}, {digest for _, digest in present}
    pairs = ((split_key(each.one), split_key(each.other)) for each in decisions)
    found = (pair for pair in pairs if all(digest in digests for _, digest in pair))
    return sorted({shop for pair in found for shop, _ in pair} - shops)
