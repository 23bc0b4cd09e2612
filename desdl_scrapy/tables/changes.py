"""A changed object as a person reads it: each inner row beside its own former values."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import zip_longest

from desdl_scrapy.tables.json_text import to_json
from desdl_scrapy.tables.scheme import Object, is_inner_table


def spread_changes(row: Object) -> Object:
    """Unnested as it is, a former inner table would pair each of its rows with every current one.

    So its rows get a `_change` and an `_old` of their own, and a former list becomes one value.
    """
    if not isinstance(old := row.get("_old"), dict):
        return row
    spread, rest = dict(row), {}
    for name, former in old.items():
        tables = former or [], row.get(name) or []
        if any(tables) and all(not each or is_inner_table(each) for each in tables):
            spread[name] = list(_changed_rows(*tables))
        else:
            rest[name] = to_json(former).decode() if isinstance(former, list) else former
    return spread | {"_old": rest}


def _changed_rows(before: list[Object], after: list[Object]) -> Iterator[Object]:
    matcher = SequenceMatcher(None, list(map(to_json, before)), list(map(to_json, after)))
    for _, start, end, new_start, new_end in matcher.get_opcodes():
        for old, new in zip_longest(before[start:end], after[new_start:new_end]):
            if old is None or new is None:
                yield {
                    **(new if old is None else old),
                    "_change": "added" if old is None else "removed",
                }
            elif old == new:
                yield new
            else:
                former = {
                    name: old.get(name) for name in old | new if old.get(name) != new.get(name)
                }
                yield spread_changes({**new, "_change": "changed", "_old": former})
