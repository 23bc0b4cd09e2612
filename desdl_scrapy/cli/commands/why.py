"""`desdl why`."""

from pathlib import Path

import click

from desdl_scrapy.cli.options import database_option, open_database, output_option


@click.command("why")
@click.argument("table")
@click.argument("key", nargs=-1, required=True)
@click.option("--site", metavar="NAME", help="Only this site's object.")
@output_option
@database_option
def command(
    table: str, key: tuple[str, ...], site: str | None, output: Path | None, db: str | None
) -> None:
    """Show an object's history: each change, its run and its page.

    Give a value for each column of the table's KEY. An object that was removed, or that the last
    run kept without finding it, has the reason under `_evidence`.
    """
    from desdl_scrapy.cli.output import emit
    from desdl_scrapy.store.history.stories import read_story

    with open_database(db) as database:
        emit(read_story(database, table, key, site), output)
