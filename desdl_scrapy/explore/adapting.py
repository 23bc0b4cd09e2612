"""Takes a new site's columns from a table that is already harvested."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import islice

from desdl_scrapy.explore.apis.rows import JsonTable
from desdl_scrapy.explore.teaching import Taught, teach
from desdl_scrapy.page.folding import fold_text
from desdl_scrapy.page.page import Page
from desdl_scrapy.tables.scheme import Object
from desdl_scrapy.wrapper import names
from desdl_scrapy.wrapper.bootstrap import TooLittleOverlapError, bootstrap
from desdl_scrapy.wrapper.pattern import Pattern
from desdl_scrapy.wrapper.suggest import Suggestion

_SURE = 0.8
_OBJECTS_READ = 200  # for the names of the table's columns
_SYNONYMS = (
    {"name", "title", "product"},
    {"price", "amount", "cost"},
    {"url", "link"},
    {"sku", "code"},
    {"image", "picture"},
)


def adapt_pattern(table: Iterable[Object], pages: Sequence[Suggestion]) -> Taught | None:
    """By DEByE's adaptation. A column that this misses is taken from a suggestion of its name."""
    wanted = _columns_of(table)
    taught, sources = None, {}
    try:
        result = bootstrap(table, [each.page for each in pages])
    except TooLittleOverlapError:
        pass
    else:
        unsure = (name for name, confidence in result.confidence.items() if confidence < _SURE)
        doubts = [f"{name} is uncertain: {result.grounds[name]}" for name in unsure]
        taught = Taught(result.pattern, result.examples, doubts)
        sources = _by_values(result.pattern, pages[0])
    missing = [name for name in wanted if not taught or name not in taught.columns]
    free = [c.name for c in pages[0].columns if not c.is_spare and c.name not in sources.values()]
    guessed = _by_names(missing, free)
    if guessed and (not taught or sources.keys() >= set(taught.columns)):
        chosen = {name: source for name in wanted if (source := (sources | guessed).get(name))}
        if fuller := teach([_renamed(each, chosen) for each in pages]):
            taught = fuller
    if taught:
        taught.doubts += _doubts(wanted, guessed, taught.columns)
    return taught


def adapt_json_table(
    table: Iterable[Object], found: JsonTable, page: Page
) -> tuple[JsonTable, list[str]]:
    """The JSON's columns that have the table's values, or else its names. And the doubts."""
    wanted, objects = _columns_of(table), found.objects_in(page)
    offered = {fold_text(text): name for each in objects for name, text in each.items()}
    shared = Counter(
        (name, source)
        for obj in table
        for name, cell in obj.items()
        if name in wanted and isinstance(cell, str) and (source := offered.get(fold_text(cell)))
    )
    sources = {name: source for (name, source), n in reversed(shared.most_common()) if n > 1}
    free = [name for name in found.columns if name not in sources.values()]
    guessed = _by_names([name for name in wanted if name not in sources], free)
    columns = {
        name: found.columns[each] for name in wanted if (each := (sources | guessed).get(name))
    }
    return replace(found, columns=columns), _doubts(wanted, guessed, columns)


def _columns_of(table: Iterable[Object]) -> list[str]:
    objects = islice(table, _OBJECTS_READ)
    return list({name: None for obj in objects for name in obj if not name.startswith("_")})


def _doubts(wanted: Iterable[str], guessed: Collection[str], found: Collection[str]) -> list[str]:
    return [
        f"{name} was found by its name, and not by values"
        if name in found
        else f"{name} was not found on this site"
        for name in wanted
        if name in guessed or name not in found
    ]


def _by_values(pattern: Pattern, found: Suggestion) -> dict[str, str]:
    """For each of a pattern's columns, the suggested one that starts with the same text."""
    firsts = {each.column: each.value for each in reversed(pattern.locate(found.page))}
    suggested = {each.texts[0]: each.name for each in reversed(found.columns)}
    return {name: suggested[text] for name, text in firsts.items() if text in suggested}


def _by_names(wanted: Sequence[str], offered: Sequence[str]) -> dict[str, str]:
    free, sources = list(offered), {}
    for name in wanted:
        said = "_".join(names.words(name))
        alike = next((each for each in _SYNONYMS if said in each), {said})
        if source := next((each for each in free if each in alike), None):
            sources[name] = source
            free.remove(source)
    return sources


def _renamed(found: Suggestion, sources: Mapping[str, str]) -> Suggestion:
    own = {column.name: column for column in found.columns}
    pairs = ((name, own[source]) for name, source in sources.items() if source in own)
    return replace(found, columns=[replace(c, name=name, is_spare=False) for name, c in pairs])
