"""`desdl reextract`."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from desdl_scrapy.cli.options import (
    arguments_option,
    bom_option,
    database_option,
    find_site,
    open_database,
    output_option,
    settings_option,
)


@click.command("reextract")
@click.argument("site", metavar="SCRIPT|SITE")
@click.option(
    "--run",
    "runs",
    type=click.IntRange(min=1),
    multiple=True,
    metavar="N",
    help="The run to read; give it again for more. Default: the last one that was archived.",
)
@arguments_option
@settings_option
@output_option
@bom_option
@database_option
def command(
    site: str,
    runs: tuple[int, ...],
    arguments: dict[str, str],
    settings: dict[str, str],
    output: Path | None,
    bom: bool,
    db: str | None,
) -> None:
    """Read a run's archived pages with today's script.

    It makes no request, and changes no stored table.
    """
    from desdl_scrapy.cli.output import emit
    from desdl_scrapy.crawl.reextraction import plan_reextraction
    from desdl_scrapy.script.parser import load_script
    from desdl_scrapy.store.urls import shared_database_url

    script, url = load_script(find_site(site)), shared_database_url(db)
    with open_database(db) as database:
        plans = [
            plan_reextraction(database, script, number, arguments, settings, url)
            for number in runs or [None]
        ]

    def records() -> Iterator[dict[str, Any]]:
        for plan in plans:
            yield from plan
            click.echo(f"Run {plan.run.id}, read again:\n{plan.summary}", err=True)

    emit(records(), output, bom=bom)
    sys.exit(int(any(plan.exit_code for plan in plans)))
