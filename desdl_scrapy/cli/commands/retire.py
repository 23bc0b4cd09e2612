"""`desdl retire`."""

import click

from desdl_scrapy.cli.options import database_option, open_database


@click.command("retire")
@click.argument("run", type=int)
@database_option
def command(run: int, db: str | None) -> None:
    """Remove the current objects of RUN's site and parameters. Their history stays."""
    from desdl_scrapy.store.history.publishing import retire_harvest

    with open_database(db) as database, database.transaction() as connection:
        changes = retire_harvest(connection, run)
    for table, counts in changes.items():
        click.echo(f"{table}: {counts}", err=True)
