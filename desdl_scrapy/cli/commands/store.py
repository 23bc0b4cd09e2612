"""`desdl store`."""

import gc
from contextlib import ExitStack
from pathlib import Path

import click

from desdl_scrapy.cli.options import database_option, open_database
from desdl_scrapy.errors import DesdlError


@click.command("store")
@click.argument("repository")
@click.option("--table", metavar="NAME", help="The table. Default: the file's name.")
@click.option("--key", metavar="A,B", help="The columns that identify an object from run to run.")
@click.option("--site", metavar="NAME", default="file", help="Where the objects are from.")
@database_option
def command(repository: str, table: str | None, key: str | None, site: str, db: str | None) -> None:
    """Store a file of objects as relations.

    It replaces what was last stored in the table under the same --site, and `desdl changes`
    then shows the difference. A REPOSITORY of - is JSON Lines on standard input.
    """
    from desdl_scrapy.cli.sources import open_source
    from desdl_scrapy.store.history.loading import store_objects
    from desdl_scrapy.store.history.reading import current_view, relations
    from desdl_scrapy.store.history.runs import State
    from desdl_scrapy.tables.columns import parse_names
    from desdl_scrapy.tables.repository import FORMATS_WITH_SCHEME, format_of, read_repository

    gc.set_threshold(200_000)  # rows make no cycles, and looking for them is slow
    columns = parse_names(key)[0] if key else ()
    with ExitStack() as stack:
        if repository == "-":
            objects, scheme = stack.enter_context(open_source(repository)), None
        else:
            objects = read_repository(repository)
            states_its_scheme = format_of(Path(repository)) in FORMATS_WITH_SCHEME
            scheme = objects.scheme if states_its_scheme else None
        table = objects.name if table is None else table
        database = stack.enter_context(open_database(db, create=True))
        run, counts = store_objects(database, objects, table, key=columns, site=site, scheme=scheme)
        if run.state is State.WITHHELD:
            cause = f"holds no objects, so run {run.id} is withheld and {table} stays as it was"
            place = "standard input" if repository == "-" else repository
            raise DesdlError(cause, at=place, cure=f"to empty it, run `desdl accept {run.id}`")
        click.echo(f"{table}: {counts}", err=True)
        click.echo(f"  relations: {', '.join(relations(database, table))}", err=True)
        click.echo(f"  view of the current rows: {current_view(database, table)}", err=True)
        click.echo(f"Run {run.id} is stored in {database.shown_url}", err=True)
