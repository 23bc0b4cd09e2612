"""The `scheme` and `types` that both an examples file and a pattern file declare."""

from collections.abc import Iterator

from desdl_scrapy.errors import InputError, suggest
from desdl_scrapy.page.values import TYPES
from desdl_scrapy.tables.notation import parse_scheme
from desdl_scrapy.tables.scheme import Table
from desdl_scrapy.wrapper.documents import Part


def read_scheme(part: Part) -> Table:
    text = part.expect(str)
    try:
        return parse_scheme(text)
    except InputError as error:
        part.fail(f"cannot be read: {error.cause}", error.cure)


def read_types(part: Part) -> dict[str, str]:
    types = {name: part.get(name).expect(str).lower() for name in part.keys()}  # noqa: SIM118
    for name, type in types.items():
        if type not in TYPES:
            part.get(name).fail(f'is "{type}", which is no type', suggest(type, TYPES))
    return types


def check_types(types: dict[str, str], scheme: Table, source: str) -> None:
    names = list(dict.fromkeys(_column_names(scheme, "")))
    for name in types:
        if name.casefold() not in map(str.casefold, names):
            cause = f'types names "{name}", which is no column'
            raise InputError(cause, at=source, cure=suggest(name, names))


def _column_names(table: Table, above: str) -> Iterator[str]:
    for variant in table.variants:
        for column in variant:
            if isinstance(column, Table):
                yield from _column_names(column, f"{above}{column.name}.")
            else:
                yield from (column.name, above + column.name)
