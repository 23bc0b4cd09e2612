"""Teaches the learner with suggestions, and checks its pattern against further ones."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from desdl_scrapy.errors import InputError
from desdl_scrapy.explore.actions import is_action
from desdl_scrapy.explore.buttons import row_buttons
from desdl_scrapy.page.page import Page
from desdl_scrapy.page.tree import ancestors
from desdl_scrapy.tables.scheme import Object
from desdl_scrapy.words import plural
from desdl_scrapy.wrapper.examples import Example, Examples
from desdl_scrapy.wrapper.learn import learn_pattern
from desdl_scrapy.wrapper.pattern import Pattern
from desdl_scrapy.wrapper.suggest import SuggestedColumn, Suggestion

_ROWS_TAUGHT = 3
_MOST_ROUNDS = 4
_SURE = 0.95  # the share of a column's suggested values that its rule gives too
_USELESS = 0.6  # below this share, the column is left out
_NAMED_BY_MEANING = ("title", "price", "url")

_Misses = dict[str, list[tuple[int, int]]]  # by column, each page and row that disagrees


class _Sample(NamedTuple):
    """A page, and those of its columns that are taught."""

    found: Suggestion
    columns: Mapping[str, SuggestedColumn]


@dataclass
class Taught:
    pattern: Pattern
    examples: Examples
    doubts: list[str] = field(default_factory=list)

    @property
    def columns(self) -> list[str]:
        objects = (obj for each in self.examples.examples for obj in each.objects)
        return list({name: None for obj in objects for name in obj})

    def without(self, names: Collection[str], pages: Sequence[Suggestion]) -> "Taught | None":
        """Learned again without some columns. None if those are all."""

        def kept(obj: Mapping[str, object]) -> Object:
            return {name: cell for name, cell in obj.items() if name not in names}

        if set(self.columns) <= set(names):
            return None
        slim = [replace(e, objects=list(map(kept, e.objects))) for e in self.examples.examples]
        examples = replace(self.examples, examples=slim, types=kept(self.examples.types))
        return Taught(learn_pattern(examples, [each.page for each in pages]), examples, self.doubts)


def teach(pages: Sequence[Suggestion]) -> Taught | None:
    """Learns from a few rows, and again with rows that it got wrong, as a person would."""
    pages = sorted(pages, key=lambda each: -len(each.rows))
    types = _columns_wanted(pages)
    samples = [_Sample(each, _named_like(pages[0], each, types)) for each in pages]
    rows = set(_first_rows(samples))
    types = _learnable(samples, rows, types)
    attempts: list[tuple[int, Taught]] = []
    has_sidebar = False
    while types and len(attempts) < _MOST_ROUNDS:
        examples = _examples(samples, rows, types, has_sidebar=has_sidebar)
        try:
            pattern = learn_pattern(examples, [each.page for each in pages])
        except InputError:
            break
        misses = _misses(pattern, samples, types, str.strip)
        surplus = [_surplus(pattern, each) for each in pages]
        faults = sum(map(len, misses.values())) + sum(map(len, surplus))
        attempts.append((faults, Taught(pattern, examples)))
        new = {each[0] for each in misses.values() if each}
        if not has_sidebar and len(surplus) > 1 and set(surplus[0]) & set(surplus[1]):
            # What every page has besides its rows is a sidebar, which a whole page rules out.
            has_sidebar = True
            new |= {(0, row) for row in range(len(pages[0].rows))}
        elif new <= rows:
            break
        rows |= new
    if not attempts:
        return None
    _, taught = min(attempts, key=lambda attempt: attempt[0])
    # A value that differs only in punctuation or case is no reason to drop its column.
    misses = _misses(taught.pattern, samples, types, _bare)
    return _without_useless(taught, misses, samples)


def _columns_wanted(pages: Sequence[Suggestion]) -> dict[str, str]:
    """The columns' types, by name. A price carries its own currency."""
    if pages[0].kind == "listing":
        columns = [each for each in pages[0].columns if not each.is_spare]
    else:
        counts = Counter(column.name for each in pages for column in each.columns)
        usual = (c for each in pages for c in each.columns if 2 * counts[c.name] > len(pages))
        columns = [each for each in usual if each.name != "currency"]
    types: dict[str, str] = {}
    buttons = row_buttons(pages[0])
    for column in columns:
        links = [value for _, value in column.firsts] if column.type == "url" else []
        if not any(each.element in buttons or is_action(each.text, each.element) for each in links):
            is_steady = types.get(column.name, column.type) == column.type
            types[column.name] = column.type if is_steady else "text"
    return types


def _named_like(
    model: Suggestion, found: Suggestion, names: Collection[str]
) -> dict[str, SuggestedColumn]:
    """A page's columns that are the model's: they have its names and, mostly, its markup."""
    own = {column.name: column for column in found.columns if column.name in names}
    if found.kind != "listing":
        return own
    theirs = {column.name: column for column in model.columns}
    return {
        name: column
        for name, column in own.items()
        if name in _NAMED_BY_MEANING or _markup(column) & _markup(theirs[name])
        if column.is_list == theirs[name].is_list
    }


def _markup(column: SuggestedColumn) -> set[object]:
    values = (value for _, value in column.firsts)
    return {(each.element.tag, each.element.attr("class"), each.attribute) for each in values}


def _first_rows(samples: Sequence[_Sample]) -> Iterator[tuple[int, int]]:
    """A few rows from all along the first page, or a few pages, and a row for each rare column."""
    if count := len(samples[0].found.rows):
        yield from ((0, row) for row in (0, count // 2, count - 1))
    else:
        yield from ((page, 0) for page in range(min(len(samples), _ROWS_TAUGHT)))
    yield from ((0, next(iter(column.cells))) for column in samples[0].columns.values())


def _examples(
    samples: Sequence[_Sample],
    rows: Collection[tuple[int, int]],
    types: Mapping[str, str],
    *,
    has_sidebar: bool = False,
) -> Examples:
    examples = []
    for number, (found, table) in enumerate(samples):
        columns = [table[name] for name in types if name in table]
        chosen = sorted(row for page, row in rows if page == number)
        if objects := list(filter(None, (_object(columns, row) for row in chosen))):
            is_complete = number == 0 and has_sidebar
            examples.append(Example(found.page, objects, is_complete, partial=True))
    return Examples(examples, types={name: type for name, type in types.items() if type != "text"})


def _object(columns: Iterable[SuggestedColumn], row: int) -> Object:
    cells = ((column, column.cells[row]) for column in columns if row in column.cells)
    return {
        column.name: [value.pinned for value in cell] if column.is_list else cell[0].pinned
        for column, cell in cells
    }


def _learnable(
    samples: Sequence[_Sample],
    rows: Collection[tuple[int, int]],
    types: Mapping[str, str],
) -> dict[str, str]:
    """Leaves out the columns with a value that the learner cannot find, halving the search."""
    try:
        learn_pattern(_examples(samples, rows, types))
    except InputError:
        if len(types) <= 1:
            return {}
        pairs = list(types.items())
        halves = dict(pairs[: len(pairs) // 2]), dict(pairs[len(pairs) // 2 :])
        return _learnable(samples, rows, halves[0]) | _learnable(samples, rows, halves[1])
    return dict(types)


def _misses(
    pattern: Pattern,
    samples: Sequence[_Sample],
    names: Collection[str],
    plain: Callable[[str], str],
) -> _Misses:
    """The suggested values that the pattern does not give. Both are compared after `plain`."""
    misses: _Misses = {name: [] for name in names}
    for number, (found, table) in enumerate(samples):
        given = Counter((each.column, plain(each.value)) for each in pattern.locate(found.page))
        for name in misses.keys() & table.keys():
            for row, value in table[name].firsts:
                spellings = (name, plain(value.text)), (name, plain(_whole(found.page, value.text)))
                if spelling := next((each for each in spellings if given[each] > 0), None):
                    given[spelling] -= 1
                else:
                    misses[name].append((number, row))
    return misses


def _surplus(pattern: Pattern, found: Suggestion) -> list[str]:
    """The first value of each object that the pattern finds on a listing, outside its rows."""
    given = {each.record: each for each in reversed(pattern.locate(found.page))}
    if not found.rows or len(given) <= len(found.rows):
        return []
    rows = set(found.rows)
    outside = (e for e in given.values() if rows.isdisjoint((e.element, *ancestors(e.element))))
    return [each.value for each in outside][: len(given) - len(found.rows)]


def _bare(text: str) -> str:
    return "".join(filter(str.isalnum, text)).casefold()


def _whole(page: Page, text: str) -> str:
    return page.resolve(text) or text


def _without_useless(
    taught: Taught,
    misses: _Misses,
    samples: Sequence[_Sample],
) -> Taught | None:
    useless = set()
    for name, missed in misses.items():
        total = sum(len(table[name].cells) for _, table in samples if name in table)
        if len(missed) > (1 - _USELESS) * total:
            useless.add(name)
            taught.doubts.append(f"{name} is left out, since no rule for it holds on most rows")
        elif len(missed) > (1 - _SURE) * total:
            where = samples[missed[0][0]].found.page.url
            counted = f"{len(missed)} of {plural(total, 'row')}"
            taught.doubts.append(f"{name} may be wrong or missing in {counted}, as on {where}")
    return taught.without(useless, [each.found for each in samples]) if useless else taught
