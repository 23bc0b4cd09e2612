"""`desdl accept`."""

import click

from desdl_scrapy.cli.options import database_option, open_database


@click.command("accept")
@click.argument("run", type=int)
@database_option
def command(run: int, db: str | None) -> None:
    """Publish a withheld run, when the site's change is real.

    `desdl export TABLE --run RUN` shows what it found.
    """
    from desdl_scrapy.store.history.publishing import accept_run

    with open_database(db) as database, database.transaction() as connection:
        changes = accept_run(connection, run)
    for table, counts in changes.items():
        click.echo(f"{table}: {counts}", err=True)
    click.echo(f"Run {run} is published", err=True)
