"""How a user names columns: bare (`Title`), by path (`Info.Title`), or from the top (`.Title`)."""

import re
from collections.abc import Iterable

from desdl_scrapy.errors import InputError, suggest
from desdl_scrapy.tables.scheme import ColumnPath, Table, columns_of

# A quote inside is doubled, as in SQL. Word processors curl the quotes of a pasted command.
QUOTED = r"""'(?:[^']|'')*'|"(?:[^"]|"")*"|`(?:[^`]|``)*`|‘[^’]*’|“[^”]*”"""

_LISTED_NAME = re.compile(rf"\s*(?:({QUOTED})\s*|([^,=]*))([,=]|\Z)")


def find_columns(name: str, scheme: Table) -> list[ColumnPath]:
    """Every column that the name can mean. Letter case counts only where it tells two apart."""
    paths = list(dict.fromkeys(path for path, _ in columns_of(scheme)))
    for spell in (str, str.casefold):
        if found := [path for path in paths if spell(name) in map(spell, _names(path))]:
            return found
    # No scheme lists the engine's keys, and with no objects there is nothing to check against.
    if name.startswith("_") or not paths:
        return [(name,)]
    known = (".".join(path) if "." in name else path[-1] for path in paths)
    raise InputError(f"no object has a column {name!r}", cure=suggest(name, known))


def name_of(path: ColumnPath, scheme: Table) -> str:
    """The shortest name that means this column alone."""
    names = _names(path)
    return next((name for name in names if find_columns(name, scheme) == [path]), names[-1])


def _names(path: ColumnPath) -> list[str]:
    tails = [".".join(path[start:]) for start in reversed(range(len(path)))]
    return [*tails, f".{tails[-1]}"]


def parse_names(text: str, *, named: bool = False) -> tuple[tuple[str, ...], str]:
    """Reads `A,B`, or `A,B=Name` where the list may be `named`."""
    names: list[str] = []
    marks: list[str] = []
    while not marks or marks[-1]:
        found = _LISTED_NAME.match(text)
        assert found  # its second choice takes anything
        names.append(unquote(found[1]) if found[1] else found[2].strip())
        marks.append(found[3])
        text = text[found.end() :]
        if not (found[1] or names[-1]):
            raise InputError("a column's name is missing", cure="write names as A,B")
    name = names.pop() if named and marks[-2:] == ["=", ""] else ""
    if "=" in marks[: len(names) - 1]:
        raise InputError("= has no meaning here", cure="put a name that holds one in `backticks`")
    return tuple(dict.fromkeys(names)), name


def format_names(names: Iterable[str]) -> str:
    return ",".join(name if re.fullmatch(r"[\w.]+", name) else enquote(name, "`") for name in names)


def enquote(text: str, mark: str) -> str:
    return f"{mark}{text.replace(mark, mark * 2)}{mark}"


def unquote(quoted: str) -> str:
    return quoted[1:-1].replace(quoted[-1] * 2, quoted[-1])
