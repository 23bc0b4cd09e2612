"""The same product, recognised across shops: by the user's word, by identifier, then by name."""

from desdl_scrapy.prices.matching.decisions import Decision
from desdl_scrapy.prices.matching.groups import Group, Link
from desdl_scrapy.prices.matching.matcher import MIN_SCORE, match
from desdl_scrapy.prices.matching.offers import Offer, read_offers

__all__ = [
    "MIN_SCORE",
    "Decision",
    "Group",
    "Link",
    "Offer",
    "match",
    "read_offers",
]
