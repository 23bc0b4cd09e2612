"""`desdl demo`."""

import threading
from contextlib import closing, suppress
from itertools import islice
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from rich.console import Console

    from desdl_scrapy.demo.tour import Tour

_OBJECTS_SHOWN = 2
_SEARCH = "Aurelo"
_NESTED_COLUMNS = ("name", "amount", "features", "delivery")


@click.command("demo")
@click.option("--serve", is_flag=True, help="Only serve the shops, until Ctrl-C.")
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="Default: 8750.")
@click.option(
    "--day",
    type=click.IntRange(min=0),
    default=0,
    metavar="N",
    help="On a later day, some prices and products differ.",
)
def command(serve: bool, port: int | None, day: int) -> None:
    """Learn, crawl, store and compare three invented shops, which are served on this machine.

    The project that it makes is left in a new folder within desdl-demo/.
    """
    if serve:
        _serve(port, day)
        return
    from rich.console import Console

    from desdl_scrapy.cli.drawing import safe_text
    from desdl_scrapy.demo.tour import Tour, shops_for_tour

    console = Console(highlight=False, markup=False)
    with shops_for_tour(port, day) as origin:
        tour = Tour(origin)
        console.print(f"Three invented shops: {origin}\nA new project: {tour.folder}")
        for step in tour.steps:
            _heading(console, step.purpose, f"desdl {step.command}")
            for line in tour.run_step(step).splitlines():
                console.print(safe_text(f"  {line}"), soft_wrap=True)
    _show_harvest(console, tour)
    if tour.no_browser:
        left_out = "Left out: Kite and Cable's later pages, as its pager needs a browser."
        console.print(f"\n{left_out} To have them, {tour.no_browser}.", style="yellow")
    _heading(console, "To go on by hand", f"cd {tour.folder}", "desdl demo --serve &", "desdl ui")


def _serve(port: int | None, day: int) -> None:
    from desdl_scrapy.demo.shops import USUAL_PORT, serve_shops

    with serve_shops(USUAL_PORT if port is None else port, day) as origin:
        click.echo(f"The shops are at {origin}/, as on day {day}. Ctrl-C stops them.", err=True)
        with suppress(KeyboardInterrupt):
            threading.Event().wait()


def _show_harvest(console: "Console", tour: "Tour") -> None:
    from desdl_scrapy.cli.drawing import draw_objects
    from desdl_scrapy.cli.prices import draw_products
    from desdl_scrapy.demo.tour import RATES, TABLE, sample_relations
    from desdl_scrapy.prices.comparison import OfferComparison
    from desdl_scrapy.store.history.reading import read_objects

    with tour.database() as database:
        query = f"desdl query {TABLE} --project {','.join(_NESTED_COLUMNS)}"
        _heading(console, f"The nested table: its first {_OBJECTS_SHOWN} objects", query)
        with closing(read_objects(database, TABLE)) as objects:
            first = list(islice(objects, _OBJECTS_SHOWN))
        shown = [{name: each.get(name) for name in _NESTED_COLUMNS} for each in first]
        console.print(draw_objects(shown, width=console.width))

        _heading(console, "Its SQL relations, in which REF is the parent's OID")
        for statement, rows in sample_relations(database):
            console.print(statement, style="cyan")
            console.print(draw_objects(rows, width=console.width))

        comparison = OfferComparison(database, rates=RATES)
        rates = " ".join(f"--rate {currency}={worth}" for currency, worth in RATES.items())
        _heading(
            console,
            f"The same products under different names: some of {len(comparison.products)}",
            f"desdl compare --search {_SEARCH} {rates}",
        )
        console.print(draw_products(comparison.search(_SEARCH)))


def _heading(console: "Console", title: str, *commands: str) -> None:
    console.print(f"\n{title}", style="bold")
    for each in commands:
        console.print(f"$ {each}", style="cyan", soft_wrap=True)
