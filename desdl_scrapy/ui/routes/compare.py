"""Compare: each product's offers, their prices over time, and the doubtful matches."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query
from pydantic import BaseModel, Json

from desdl_scrapy.errors import InputError
from desdl_scrapy.prices.comparison import Product
from desdl_scrapy.prices.decisions import forget_decision
from desdl_scrapy.prices.matching import Decision
from desdl_scrapy.ui.comparisons import OpenComparison, Setup
from desdl_scrapy.ui.state import TheDesk

router = APIRouter(prefix="/api/compare")

PRODUCTS_SHOWN = 200
DOUBTS_SHOWN = 50


class PairDecision(BaseModel):
    pairs: list[tuple[str, str]]
    same: bool | None  # None: what was said is taken back


def _comparison(desk: TheDesk, setup: Annotated[Json[Any], Query()] = None) -> OpenComparison:
    """A request names its own setup. One that does not means the last that was opened."""
    try:
        chosen = desk.comparisons.last_opened if setup is None else Setup.model_validate(setup)
    except ValueError:
        chosen = None
    if chosen is None:
        raise InputError("no comparison is open", cure="reload this page")
    return desk.comparisons[chosen]


TheComparison = Annotated[OpenComparison, Depends(_comparison)]


@router.post("/open")
def open_comparison(desk: TheDesk, setup: Setup) -> Any:
    comparison = desk.comparisons[setup]
    desk.comparisons.last_opened = setup
    return _facts(comparison)


def _facts(comparison: OpenComparison) -> dict[str, Any]:
    offers = (offer for product in comparison.products for offer in product.offers)
    seen = {(offer.shop, offer.currency, offer.amount is not None) for offer in offers}
    return {
        "tables": [table.name for table in comparison.tables],
        "rates": comparison.rates,
        "shops": sorted({shop for shop, _, _ in seen}),
        "currencies": sorted({currency or "" for _, currency, is_priced in seen if is_priced}),
    }


@router.get("/search")
def search(comparison: TheComparison, words: str = "") -> Any:
    found, doubts = comparison.search(words), comparison.doubts()
    return {
        "setup": _facts(comparison),
        "count": len(found),
        "products": [_described(each) for each in found[:PRODUCTS_SHOWN]],
        "doubtCount": len(doubts),
        "doubts": [
            {
                "offers": [each.one.as_object(), each.other.as_object()],
                "score": each.score,
                "reason": each.reason,
            }
            for each in doubts[:DOUBTS_SHOWN]
        ],
        "decisions": _decisions(comparison),
    }


@router.get("/history")
def history(comparison: TheComparison, offer: str) -> Any:
    """Of every offer for the product that has this one."""
    products = (p for p in comparison.products if any(each.key == offer for each in p.offers))
    found = comparison.history(products)
    return {key: [point.as_object() for point in points] for key, points in found.items()}


@router.post("/decide")
def decide(desk: TheDesk, comparison: TheComparison, decision: PairDecision) -> Any:
    """Returns what was said of each pair before, so that this can be undone."""
    said = {frozenset((each.one, each.other)): each.same for each in comparison.decisions}
    former = [said.get(frozenset(pair)) for pair in decision.pairs]
    if decision.same is not None:
        comparison.decide([Decision(*pair, decision.same) for pair in decision.pairs])
        return former
    with desk.workspace.database() as database:
        for pair in (each for each in decision.pairs if frozenset(each) in said):
            forget_decision(database, *pair)
    return former


def _decisions(comparison: OpenComparison) -> list[dict[str, Any]]:
    """The latest first, of those about two current offers."""
    offers = {offer.key: offer for each in comparison.products for offer in each.offers}
    return [
        {"offers": [offers[key].as_object() for key in (each.one, each.other)], "same": each.same}
        for each in reversed(comparison.decisions)
        if each.one in offers and each.other in offers
    ]


def _described(product: Product) -> dict[str, Any]:
    return product.as_object() | {"isDoubtful": bool(product.doubts)}
