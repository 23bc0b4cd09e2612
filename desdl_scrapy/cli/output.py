"""Where a command's objects go: to a file, down a pipe, or onto a terminal."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path

from desdl_scrapy.errors import DesdlError
from desdl_scrapy.tables.jsonfiles import write_json_lines
from desdl_scrapy.tables.repository import write_repository
from desdl_scrapy.tables.scheme import Object, Table


def emit(
    objects: Iterable[Object], output: Path | None = None, scheme: Table | None = None
) -> None:
    """A `scheme` gives the order of the columns and the variants. It need not be complete."""
    if output:
        write_repository(objects, output, scheme)
    elif sys.stdout.isatty():
        from desdl_scrapy.cli.drawing import show_objects

        show_objects(objects, scheme)
    else:
        _pipe(objects)


def _pipe(objects: Iterable[Object]) -> None:
    try:
        sys.stdout.flush()
        write_json_lines(sys.stdout.buffer, objects)
        sys.stdout.buffer.flush()
    except OSError as error:
        # Python would flush what is left as it exits, and complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):  # as when `head` has seen enough
            raise DesdlError(f"the output cannot be written ({error.strerror})") from error
