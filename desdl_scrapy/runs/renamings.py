"""The columns that a user's pipelines rename. A repair must know them by the pattern's names."""

import json
from collections import Counter

from desdl_scrapy.tables.scheme import Object


def count_renamings(renamed: Counter[str], table: str, given: Object, stored: Object) -> None:
    for old in given.keys() - stored.keys():
        for new in stored.keys() - given.keys():
            if given[old] == stored[new] and not old.startswith("_"):
                renamed[json.dumps([table, old, new])] += 1


def former_names(renamed: Counter[str], table: str) -> dict[str, str]:
    """By the stored name. Where two columns have had equal values, the likelier one counts."""
    former: dict[str, str] = {}
    for name, _ in renamed.most_common():
        its_table, old, new = json.loads(name)
        if its_table == table and old not in former.values():
            former.setdefault(new, old)
    return former
