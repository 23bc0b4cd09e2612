"""What a run reads from the project's database, even with `--db none`, which stores nothing."""

from collections.abc import Iterator
from pathlib import Path

from desdl_scrapy.runs.archive import is_archive, read_archived_run
from desdl_scrapy.runs.options import Options
from desdl_scrapy.store.database import Database
from desdl_scrapy.store.history.patterns import PatternVersion, versions_known_to
from desdl_scrapy.store.history.reading import read_objects
from desdl_scrapy.store.urls import database_url
from desdl_scrapy.tables.scheme import Object


def stored_objects(options: Options, table: str) -> Iterator[Object]:
    """For a script's loop over a table."""
    with _open(options) as database:
        yield from read_objects(database, table)


def archived_runs_patterns(options: Options, site: str) -> list[PatternVersion]:
    """The pages of an archive may need the repairs that their run had."""
    if not (options.replay and is_archive(folder := Path(options.replay))):
        return []
    with _open(options) as database, database.reading() as connection:
        return versions_known_to(connection, site, read_archived_run(folder).number)


def _open(options: Options) -> Database:
    named = (options.database, options.project_database)
    given, setting = (None if str(each).lower() == "none" else each for each in named)
    return Database(database_url(given, setting), create=False)
