"""`desdl compare`."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from desdl_scrapy.cli.options import (
    database_option,
    forget_option,
    not_same_option,
    open_database,
    output_option,
    same_option,
)

if TYPE_CHECKING:
    from desdl_scrapy.prices.comparison import History, Product


@click.command("compare")
@click.argument("tables", metavar="[TABLE]...", nargs=-1)
@click.option("--search", metavar="WORDS", default="", help="Only products with these words.")
@click.option(
    "--rate",
    "rates",
    metavar="CURRENCY=WORTH",
    multiple=True,
    help="What one unit is worth, as in USD=1 and TWD=0.031. Adds to DESDL_RATES.",
)
@click.option("--history", is_flag=True, help="Add each offer's earlier prices.")
@click.option("--doubtful", is_flag=True, help="Only the doubtful matches, with their keys.")
@same_option
@not_same_option
@forget_option
@click.option("--on", metavar="COLUMN", default="", help="Default: name, title or product.")
@click.option("--price", metavar="COLUMN", default="", help="Default: amount or price.")
@click.option("--by", metavar="COLUMN", default="", help="Default: shop, or else the site.")
@output_option
@database_option
def command(
    tables: Sequence[str],
    search: str,
    rates: Sequence[str],
    history: bool,
    doubtful: bool,
    same: Sequence[tuple[str, str]],
    not_same: Sequence[tuple[str, str]],
    forget: Sequence[tuple[str, str]],
    on: str,
    price: str,
    by: str,
    output: Path | None,
    db: str | None,
) -> None:
    """Compare each product's prices across shops.

    With no TABLE it reads every table that has names and prices. Prices in different currencies
    are compared only where each has a rate.
    """
    from desdl_scrapy.prices.comparison import Columns, OfferComparison
    from desdl_scrapy.prices.decisions import forget_decision
    from desdl_scrapy.prices.listings import check_rates
    from desdl_scrapy.prices.matching import Decision
    from desdl_scrapy.project import project_settings

    worths = check_rates(project_settings().get("DESDL_RATES", {}))
    worths |= check_rates(dict(each.partition("=")[::2] for each in rates))
    made = [Decision(*pair, True) for pair in same] + [Decision(*pair, False) for pair in not_same]
    with open_database(db) as database:
        for pair in forget:
            forget_decision(database, *pair)
        comparison = OfferComparison(database, tables, columns=Columns(on, price, by), rates=worths)
        comparison.decide(made)
        products = [each for each in comparison.search(search) if each.doubts or not doubtful]
        earlier = comparison.history(products) if history else None
    _show(products, earlier, output, with_keys=doubtful)
    click.echo(
        f"Tables: {', '.join(table.name for table in comparison.tables)}. "
        f"Products: {len(products):,} of {len(comparison.products):,}. "
        f"Doubtful: {sum(bool(each.doubts) for each in products):,}.",
        err=True,
    )
    currencies = {offer.currency for each in products for offer in each.offers if offer.amount}
    if len(currencies) > 1 and (apart := currencies - worths.keys()):
        names = ", ".join(sorted(repr(each or "no currency") for each in apart))
        click.echo(f"Prices in {names} are ranked apart; --rate joins them.", err=True)


def _show(
    products: Sequence["Product"], history: "History | None", output: Path | None, with_keys: bool
) -> None:
    from rich.console import Console

    from desdl_scrapy.cli.drawing import MAX_ROWS
    from desdl_scrapy.cli.output import emit
    from desdl_scrapy.cli.prices import draw_products

    if output or not sys.stdout.isatty():
        emit((each.as_object(history) for each in products), output)
    elif products:
        Console().print(draw_products(products[:MAX_ROWS], history, with_keys=with_keys))
        if len(products) > MAX_ROWS:
            click.echo(f"The first {MAX_ROWS} are shown. A pipe or -o gets all.", err=True)
