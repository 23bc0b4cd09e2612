"""The comparisons that the tabs have open. Offers are matched again only when they change."""

from collections import OrderedDict
from collections.abc import Mapping, Sequence
from copy import copy
from threading import Lock

from pydantic import BaseModel
from sqlalchemy import func, select

from desdl_scrapy.errors import InputError
from desdl_scrapy.prices.comparison import Columns, OfferComparison, Product
from desdl_scrapy.prices.decisions import read_decisions
from desdl_scrapy.prices.listings import check_rates, offer_tables
from desdl_scrapy.prices.matching import Decision, Link, match
from desdl_scrapy.prices.matching.groups import Grouping
from desdl_scrapy.store.database import Database
from desdl_scrapy.store.schema import runs
from desdl_scrapy.ui.workspace import Workspace

_COMPARISONS_KEPT = 4
_SAID = "you said they are the same"


class Setup(BaseModel):
    tables: list[str] = []  # none: every table of offers but those in `without`
    without: list[str] = []
    name: str = ""
    price: str = ""
    shop: str = ""
    rates: dict[str, str] = {}


class OpenComparison(OfferComparison):
    """Keeps the matcher's links, so that a decision only regroups the offers."""

    _links: list[Link] | None = None
    _matched_with: Sequence[Decision] = ()
    decisions: Sequence[Decision] = ()

    def catch_up(self) -> None:
        if read_decisions(self._database) != self.decisions:
            self.products = self._match()

    def at_rates(self, rates: Mapping[str, float]) -> "OpenComparison":
        other = copy(self)
        other.rates = dict(rates)
        other.products = other._match()
        return other

    def _match(self) -> list[Product]:
        self.decisions = read_decisions(self._database)
        copies = {key: [each[0].offer] for key, each in self._listings.items()}
        offers = [each[0] for each in copies.values()]
        # A decision hides the link that the matcher would have made without it.
        decided = {(each.one, each.other) for each in self.decisions}
        is_taken_back = any((each.one, each.other) not in decided for each in self._matched_with)
        if self._links is None or is_taken_back:
            links = (link for group in match(offers, self.decisions) for link in group.links)
            self._links = [each for each in links if each.reason != _SAID]
            self._matched_with = self.decisions
        grouping, places = Grouping(offers), {key: place for place, key in enumerate(copies)}
        for each in reversed(self.decisions):
            if each.one in places and each.other in places:
                if each.same:
                    grouping.join(places[each.one], places[each.other], 1.0, _SAID)
                else:
                    grouping.keep_apart(places[each.one], places[each.other])
        for link in sorted(self._links, key=lambda each: -each.score):
            pair = places[link.one], places[link.other]
            grouping.join(
                *pair, link.score, link.reason, lambda a, b: offers[a].shop == offers[b].shop
            )
        products = map(self._product, grouping.groups(copies, many=False))
        return sorted(products, key=lambda each: (-len(each.offers), each.name.casefold()))


class Comparisons:
    """By their setups, so that one tab's rates are not another's."""

    def __init__(self, workspace: Workspace) -> None:
        self.last_opened: Setup | None = None
        self._workspace = workspace
        self._open: OrderedDict[tuple[object, ...], OpenComparison] = OrderedDict()
        self._lock = Lock()

    def __getitem__(self, setup: Setup) -> OpenComparison:
        standing = self._workspace.settings.get("DESDL_RATES", {})
        rates = check_rates(check_rates(standing) | setup.rates)
        with self._lock, self._workspace.database() as database:
            with database.reading() as connection:
                publication = connection.scalar(select(func.max(runs.c.publication)))
            offers = setup.model_dump_json(exclude={"rates"}), publication
            if (key := (offers, *sorted(rates.items()))) not in self._open:
                matched = next((each for k, each in self._open.items() if k[0] == offers), None)
                self._open[key] = (matched or _matched(database, setup)).at_rates(rates)
            self._open.move_to_end(key)
            if len(self._open) > _COMPARISONS_KEPT:
                self._open.popitem(last=False)
            self._open[key].catch_up()
            return self._open[key]


def _matched(database: Database, setup: Setup) -> OpenComparison:
    columns = Columns(setup.name, setup.price, setup.shop)
    found = offer_tables(database, setup.tables, columns)
    if not (tables := [each.name for each in found if each.name not in setup.without]):
        raise InputError("no table of offers is chosen", cure="tick at least one")
    return OpenComparison(database, tables, columns=columns)
