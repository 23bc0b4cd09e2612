"""Compare: each product's offers, their prices over time, and the doubtful matches."""

from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel

from desdl_scrapy.errors import InputError
from desdl_scrapy.prices.comparison import Columns, OfferComparison, Product
from desdl_scrapy.prices.decisions import forget_decision, read_decisions
from desdl_scrapy.prices.listings import check_rates
from desdl_scrapy.prices.matching import Decision
from desdl_scrapy.ui.state import Desk, TheDesk

router = APIRouter(prefix="/api/compare")

PRODUCTS_SHOWN = 200
DOUBTS_SHOWN = 50


class Setup(BaseModel):
    tables: list[str] = []
    name: str = ""
    price: str = ""
    shop: str = ""
    rates: dict[str, str] = {}


class Verdict(BaseModel):
    pairs: list[tuple[str, str]]
    same: bool | None  # None: what was said is taken back


@router.post("/open")
def open_comparison(desk: TheDesk, setup: Setup) -> Any:
    """Matching takes time, so it is done once here, and not for each search."""
    columns = Columns(setup.name, setup.price, setup.shop)
    rates = check_rates(desk.workspace.settings.get("DESDL_RATES", {})) | setup.rates
    with desk.workspace.database() as database:
        comparison = OfferComparison(database, setup.tables, columns=columns, rates=rates)
    desk.comparison = comparison
    offers = (offer for product in comparison.products for offer in product.offers)
    shops_and_currencies = {(offer.shop, offer.currency) for offer in offers}
    return {
        "tables": [table.name for table in comparison.tables],
        "rates": comparison.rates,
        "shops": sorted({shop for shop, _ in shops_and_currencies}),
        "currencies": sorted({currency for _, currency in shops_and_currencies if currency}),
    }


@router.get("/search")
def search(desk: TheDesk, words: str = "") -> Any:
    comparison = _comparison(desk)
    found, doubts = comparison.search(words), comparison.doubts()
    return {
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
        "decisions": _decisions(desk),
    }


@router.get("/history")
def history(desk: TheDesk, offer: str) -> Any:
    """Of every offer for the product that has this one."""
    comparison = _comparison(desk)
    products = (p for p in comparison.products if any(each.key == offer for each in p.offers))
    found = comparison.history(products)
    return {key: [point.as_object() for point in points] for key, points in found.items()}


@router.post("/decide")
def decide(desk: TheDesk, verdict: Verdict) -> None:
    """After one is taken back, the comparison must be opened again."""
    if verdict.same is not None:
        _comparison(desk).decide([Decision(*pair, verdict.same) for pair in verdict.pairs])
        return
    with desk.workspace.database() as database:
        for pair in verdict.pairs:
            forget_decision(database, *pair)


def _decisions(desk: Desk) -> list[dict[str, Any]]:
    """The latest first, of those about two current offers."""
    offers = {offer.key: offer for each in _comparison(desk).products for offer in each.offers}
    with desk.workspace.database() as database:
        made = read_decisions(database)
    return [
        {"offers": [offers[key].as_object() for key in (each.one, each.other)], "same": each.same}
        for each in reversed(made)
        if each.one in offers and each.other in offers
    ]


def _comparison(desk: Desk) -> OfferComparison:
    if desk.comparison is None:
        raise InputError("no comparison is open", cure="reload this page")
    return desk.comparison


def _described(product: Product) -> dict[str, Any]:
    return product.as_object() | {"isDoubtful": bool(product.doubts)}
