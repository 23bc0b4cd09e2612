"""Where a command's objects go: to a file, down a pipe, or onto a terminal."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path

from desdl_scrapy.errors import DesdlError, InputError
from desdl_scrapy.tables.files.jsonfiles import write_json_lines
from desdl_scrapy.tables.notation import format_scheme
from desdl_scrapy.tables.repository import Repository, write_repository
from desdl_scrapy.tables.scheme import Object, Table


def emit(
    objects: Iterable[Object],
    output: Path | None = None,
    scheme: Table | None = None,
    *,
    bom: bool = False,
) -> None:
    """A `scheme` gives the order of the columns and the variants. It need not be complete."""
    if output:
        write_repository(objects, output, scheme, bom=bom)
    elif bom:
        raise InputError("--bom is for a CSV file", cure="name one with -o FILE.csv")
    elif sys.stdout.isatty():
        from desdl_scrapy.cli.drawing import show_objects

        show_objects(
            objects, scheme or (objects.scheme if isinstance(objects, Repository) else None)
        )
    else:
        _pipe(objects)


def emit_skeleton(scheme: Table) -> None:
    """The scheme as an empty table on a terminal, and in the paper's notation down a pipe."""
    if sys.stdout.isatty():
        from desdl_scrapy.cli.drawing import show_skeleton

        show_skeleton(scheme)
    else:
        print(format_scheme(scheme))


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
