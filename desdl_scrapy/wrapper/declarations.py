"""The `scheme` and `types` that both an examples file and a pattern file declare."""

from collections.abc import Mapping

from desdl_scrapy.errors import InputError, suggest
from desdl_scrapy.page.values import TYPES
from desdl_scrapy.tables.notation import parse_scheme
from desdl_scrapy.tables.scheme import Table, columns_of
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
    paths = (path for path, column in columns_of(scheme) if not isinstance(column, Table))
    names = list(dict.fromkeys(name for path in paths for name in (path[-1], ".".join(path))))
    for name in types:
        if name.casefold() not in map(str.casefold, names):
            cause = f'types names "{name}", which is no column'
            raise InputError(cause, at=source, cure=suggest(name, names))


def declared_type(types: Mapping[str, str], path: str, name: str) -> str:
    """A column's type, if it has one. `types` may name it by its path or bare, in any case."""
    folded = {each.casefold(): type for each, type in types.items()}
    return folded.get(path.casefold()) or folded.get(name.casefold(), "")
