"""A comparison of prices on a terminal."""

from collections.abc import Sequence

from rich import box
from rich.console import RenderableType
from rich.table import Table as Grid
from rich.text import Text

from desdl_scrapy.cli.drawing import safe_text
from desdl_scrapy.prices.comparison import History, Listing, PricePoint, Product

_EARLIER_PRICES = 5


def draw_products(
    products: Sequence[Product], history: History | None = None, *, with_keys: bool = False
) -> RenderableType:
    """A star marks the cheapest of the offers that can be compared."""
    has_rates = any(offer.worth is not None for each in products for offer in each.offers)
    grid = Grid(box=box.ROUNDED, border_style="dim")
    grid.add_column("offer" if with_keys else "shop", overflow="fold", no_wrap=with_keys)
    grid.add_column("name", overflow="fold")
    for name in ("price", "worth") if has_rates else ("price",):
        grid.add_column(name, justify="right", no_wrap=True)
    for product in products:
        for offer in product.offers:
            price = f"{'* ' if offer.is_cheapest else ''}{_money(offer)}"
            cells = [offer.key if with_keys else offer.shop, offer.name, price]
            if has_rates:
                cells.append("" if offer.worth is None else f"{offer.worth:,.2f}")
            grid.add_row(*(safe_text(cell, "green" if offer.is_cheapest else "") for cell in cells))
            ended = [each for each in (history or {}).get(offer.key, ()) if each.until]
            for each in reversed(ended[-_EARLIER_PRICES:]):
                grid.add_row(
                    "", f"until {each.until:%Y-%m-%d}", safe_text(_money(each)), style="dim"
                )
        for doubt in product.doubts:
            note = f"{doubt.one.shop} and {doubt.other.shop}, {doubt.score:.2f}: {doubt.reason}"
            grid.add_row(Text("doubtful", "yellow"), safe_text(note, "yellow"))
        grid.add_section()
    return grid


def _money(price: Listing | PricePoint) -> str:
    if price.amount is None:
        return "no price"
    whole, _, fraction = f"{price.amount:,.4f}".partition(".")
    return f"{whole}.{fraction.rstrip('0'):0<2} {price.currency or ''}".strip()
