"""Options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from desdl_scrapy.store.database import Database

database_option = click.option(
    "--db",
    metavar="URL",
    help="The database. Default: $DESDL_DB, else the project's, else sqlite:///harvest.db.",
)
output_option = click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write to a file, in the format of its suffix: .jsonl, .json, .csv or .xml.",
)


def open_database(db: str | None, *, create: bool = False) -> "Database":
    """The database that `database_option` names."""
    from desdl_scrapy.store.database import Database, database_url

    return Database(database_url(db), create=create)
