"""The stored tables that a script's loops run over."""

from collections.abc import Iterator

from desdl_scrapy.runs.options import Options
from desdl_scrapy.store.database import Database
from desdl_scrapy.store.history.reading import read_objects
from desdl_scrapy.store.urls import database_url
from desdl_scrapy.tables.scheme import Object


def stored_objects(options: Options, table: str) -> Iterator[Object]:
    """A trial with `--db none` stores nothing, but still reads the project's database."""
    named = (options.database, options.project_database)
    given, setting = (None if str(each).lower() == "none" else each for each in named)
    with Database(database_url(given, setting), create=False) as database:
        yield from read_objects(database, table)
