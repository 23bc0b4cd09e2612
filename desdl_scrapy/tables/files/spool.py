"""A second pass over objects that come only once, without holding them in memory."""

import pickle
from collections.abc import Iterable, Iterator
from tempfile import SpooledTemporaryFile
from typing import Self

from desdl_scrapy.files import MEGABYTE
from desdl_scrapy.tables.scheme import Object


class Spool:
    """Keeps objects in a private temporary file, and gives them back one pass at a time."""

    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(MEGABYTE)  # noqa: SIM115
        self._count = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self._file.close()

    def keep(self, objects: Iterable[Object]) -> Iterator[Object]:
        """Passes the objects on, and keeps a copy of each."""
        for each in objects:
            self._file.write(pickle.dumps(each))
            self._count += 1
            yield each

    def __iter__(self) -> Iterator[Object]:
        self._file.seek(0)
        for _ in range(self._count):
            yield pickle.load(self._file)
