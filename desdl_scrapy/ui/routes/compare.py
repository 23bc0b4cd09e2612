"""Compare: each product's offers, their prices over time, and the doubtful matches."""

from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel

from desdl_scrapy.errors import InputError
from desdl_scrapy.store.offers import Columns, Comparison, Product
from desdl_scrapy.store.reading import list_tables
from desdl_scrapy.tables.matching import Decision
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
    same: bool


@router.get("/choices")
def choices(desk: TheDesk) -> Any:
    with desk.workspace.database_if_any() as database:
        return {"tables": list_tables(database) if database else []}


@router.post("/open")
def open_comparison(desk: TheDesk, setup: Setup) -> Any:
    """Matching takes time, so it is done once here, and not for each search."""
    columns, rates = Columns(setup.name, setup.price, setup.shop), desk.workspace.rates
    with desk.workspace.database() as database:
        desk.comparison = comparison = Comparison(
            database, setup.tables, columns=columns, rates={**rates, **setup.rates}
        )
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
    _comparison(desk).decide([Decision(*pair, verdict.same) for pair in verdict.pairs])


def _comparison(desk: Desk) -> Comparison:
    if desk.comparison is None:
        raise InputError("no comparison is open", cure="reload this page")
    return desk.comparison


def _described(product: Product) -> dict[str, Any]:
    return product.as_object() | {"isDoubtful": bool(product.doubts)}
