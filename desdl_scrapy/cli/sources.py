"""A REPOSITORY|TABLE argument: a file of objects, standard input, or a stored table."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from desdl_scrapy.cli.options import open_database
from desdl_scrapy.errors import InputError
from desdl_scrapy.files import is_file, writing
from desdl_scrapy.tables.repository import SUFFIXES, Repository, read_repository


@contextmanager
def open_source(argument: str, db: str | None = None) -> Iterator[Repository]:
    """The database is opened only for a table, and stays open inside the block."""
    if argument == "-":
        with _standard_input() as repository:
            yield repository
    elif _names_a_file(argument):
        yield read_repository(argument)
    else:
        with _stored_table(argument, db) as repository:
            yield repository


def _names_a_file(argument: str) -> bool:
    path = Path(argument)
    if path.suffix.lower() in SUFFIXES:
        return True
    # A folder, or a file with no suffix, may well be named after the table.
    return bool(path.suffix) and is_file(path)


@contextmanager
def _standard_input() -> Iterator[Repository]:
    """A repository is read more than once, and a pipe cannot be."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "stdin.jsonl")
        with writing(path) as file:
            shutil.copyfileobj(sys.stdin.buffer, file)
        try:
            yield read_repository(path)
        except InputError as error:
            error.at = error.at and str(error.at).replace(str(path), "standard input")
            raise


@contextmanager
def _stored_table(name: str, db: str | None) -> Iterator[Repository]:
    from desdl_scrapy.store.history.reading import as_repository

    with open_database(db) as database:
        yield as_repository(database, name)
