"""`desdl copy`."""

import click

from desdl_scrapy.cli.options import database_option, open_database


@click.command("copy")
@click.argument("target", metavar="URL|FILE")
@database_option
def command(target: str, db: str | None) -> None:
    """Copy the database, with its history and repairs, into an empty one."""
    from desdl_scrapy.store.copying import copy_database

    with open_database(db) as source, open_database(target, create=True) as copy:
        copy_database(source, copy)
    click.echo(f"Copied {source.shown_url} to {copy.shown_url}", err=True)
