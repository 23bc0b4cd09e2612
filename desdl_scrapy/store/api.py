"""`desdl_scrapy.read_table`: a stored table's objects, for any Python program."""

import os
from collections.abc import Iterator
from contextlib import closing
from itertools import islice

from desdl_scrapy.store.database import Database
from desdl_scrapy.store.history.reading import read_objects
from desdl_scrapy.store.urls import database_url
from desdl_scrapy.tables.scheme import Object


def read_table(
    name: str,
    *,
    db: str | os.PathLike[str] | None = None,
    run: int | None = None,
    site: str | None = None,
) -> Iterator[Object]:
    """The objects that `desdl export` gives, one at a time, all as they were at this call."""

    def objects() -> Iterator[Object]:
        with Database(database_url(os.fspath(db or "")), create=False) as database:
            found = read_objects(database, name, run=run, site=site)
            with closing(found):
                first = list(islice(found, 1))
                yield {}
                yield from first
                yield from found

    stream = objects()
    next(stream)  # so that a wrong name fails here, and not where the objects are used
    return stream
