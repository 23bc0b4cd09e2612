"""The same product, recognised across shops: by the user's word, by identifier, then by name."""

from desdl_scrapy.tables.matching.decisions import Decision, decisions_on
from desdl_scrapy.tables.matching.groups import Group, Link
from desdl_scrapy.tables.matching.matcher import MIN_SCORE, match
from desdl_scrapy.tables.matching.offers import Offer, read_offers

__all__ = [
    "MIN_SCORE",
    "Decision",
    "Group",
    "Link",
    "Offer",
    "decisions_on",
    "match",
    "read_offers",
]
