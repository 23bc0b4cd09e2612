"""Learns a pattern from examples, and says what it has learned."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from desdl_scrapy.errors import InputError, PageError, suggest
from desdl_scrapy.page.page import Page
from desdl_scrapy.tables.inference import infer_scheme
from desdl_scrapy.tables.scheme import Table
from desdl_scrapy.wrapper.declarations import check_types
from desdl_scrapy.wrapper.dom_index import DomIndex
from desdl_scrapy.wrapper.examples import Example, Examples, page_name
from desdl_scrapy.wrapper.learn.explanation import ColumnReport, Learned, explain
from desdl_scrapy.wrapper.learn.faults import faults_of
from desdl_scrapy.wrapper.learn.frames import is_one_a_page, page_frame
from desdl_scrapy.wrapper.learn.landmarks import find_landmarks
from desdl_scrapy.wrapper.learn.looks import Looks
from desdl_scrapy.wrapper.learn.marking import Marker, element_at
from desdl_scrapy.wrapper.learn.marks import MarkedRow
from desdl_scrapy.wrapper.learn.tables import TableLearner, variants_of
from desdl_scrapy.wrapper.learn.variants import outlines
from desdl_scrapy.wrapper.learn.vocabulary import subject_of
from desdl_scrapy.wrapper.pattern import Pattern
from desdl_scrapy.wrapper.rules import Rule

__all__ = ["ColumnReport", "Learned", "learn", "learn_pattern"]

MOST_ELEMENTS = 50_000
_MOST_ATTEMPTS = 4
# Further samples are only extracted from, for the counts and the advice.
_SAMPLES_STUDIED, _ELEMENTS_STUDIED = 10, 6000


def learn(examples: Examples, samples: Sequence[Page] = ()) -> Learned:
    """`samples` are unlabelled pages of the same kind. Raises InputError for a bad example."""
    samples = _unlabelled(examples, samples)
    pattern, marked, rivals = _learn(examples, samples)
    return explain(pattern, examples.examples, marked, samples, rivals)


def learn_pattern(examples: Examples, samples: Sequence[Page] = ()) -> Pattern:
    """As `learn`, without the work of explaining the pattern."""
    return _learn(examples, _unlabelled(examples, samples))[0]


def _unlabelled(examples: Examples, samples: Sequence[Page]) -> list[Page]:
    bodies = {example.page.body for example in examples.examples}
    return [page for page in samples if page.body not in bodies and page.is_readable]


def _learn(
    examples: Examples, samples: Sequence[Page]
) -> tuple[Pattern, list[list[MarkedRow]], dict[str, list[Rule]]]:
    given = examples.examples
    for number, example in enumerate(given):
        try:
            size = _size(example.page)
        except PageError as error:
            cause = f"{page_name(example, number)}: {error.cause}"
            raise InputError(cause, at=examples.source, cure="teach with another page") from error
        if size > MOST_ELEMENTS:
            cause = f"{page_name(example, number)} has over {MOST_ELEMENTS:,} elements"
            raise InputError(cause, at=examples.source, cure="teach with a shorter page")
    spread = samples[:: len(samples) // _SAMPLES_STUDIED or 1][:_SAMPLES_STUDIED]
    sizes = accumulate(map(_size, spread))
    studied = [page for page, size in zip(spread, sizes, strict=True) if size <= _ELEMENTS_STUDIED]
    dom = DomIndex(_distinct([*(example.page for example in given), *studied]))
    marker = Marker(dom, given, examples.source)
    pages = [marker.rows(page) for page in range(len(given))]
    rows = [row for page in pages for row in page]
    if not rows:
        cure = "give at least one object with a value from its page"
        raise InputError("there is nothing to learn from", at=examples.source, cure=cure)
    looks = Looks(dom)
    objects = [row.plain() for row in rows] if examples.scheme else outlines(looks, rows).values()
    scheme = infer_scheme(objects, given=examples.scheme)
    check_types(dict(examples.types), scheme, examples.source)
    complete = [span for span, example in zip(dom.pages, given, strict=False) if example.complete]
    learner = TableLearner(
        looks,
        [each for row in rows for each in row.all_marks()],
        complete,
        _wrong(examples, dom, rows),
        examples.types,
        subject_of([row.example.page for row in rows], [key.name for key in rows[0].keys]),
    )
    pattern, learner = _fittest(learner, scheme, given, pages)
    landmarks = find_landmarks(pattern, [each.page for each in given if each.objects])
    pattern = replace(pattern, types=dict(examples.types), landmarks=landmarks)
    return pattern, pages, learner.rivals


def _size(page: Page) -> int:
    return len(page.document.select("*"))


def _distinct(pages: Sequence[Page]) -> list[Page]:
    """A page that is given twice is parsed twice, since a node has one position."""
    return [
        Page(page.body, page.url, page.content_type) if page in pages[:index] else page
        for index, page in enumerate(pages)
    ]


def _pattern(learner: TableLearner, scheme: Table, pages: Sequence[Sequence[MarkedRow]]) -> Pattern:
    rows = [row for page in pages for row in page]
    variants = variants_of(scheme, rows)
    dom = learner.looks.dom
    if is_one_a_page(learner.looks, pages):
        table = learner.columns(scheme.name, variants, page_frame(dom, rows), "")
        return Pattern(scheme, table, subject=learner.subject)
    return Pattern(scheme, learner.table(scheme.name, variants, page_frame(dom, []), ""))


def _fittest(
    learner: TableLearner,
    scheme: Table,
    examples: Sequence[Example],
    pages: Sequence[Sequence[MarkedRow]],
) -> tuple[Pattern, TableLearner]:
    """The best of a few attempts. Each keeps more columns out of the variants that lack them."""
    attempts = []
    for _ in range(_MOST_ATTEMPTS):
        pattern = _pattern(learner, scheme, pages)
        faults = faults_of(pattern, examples, pages)
        attempts.append((len(faults), pattern, learner))
        if not faults or (intruders := _intruders(pattern, learner, len(pages))) <= learner.strict:
            break
        learner = replace(learner, strict=learner.strict | intruders, foreign={}, rivals={})
    return min(attempts, key=lambda attempt: attempt[0])[1:]


def _intruders(pattern: Pattern, learner: TableLearner, pages: int) -> set[str]:
    """The columns that have a value in an example row whose variant lacks them."""
    dom = learner.looks.dom
    pairs = (
        each
        for scan in dom.scans[:pages]
        for row in pattern.rows(scan.page)
        for each in row.pairs()
    )
    return {
        column
        for column, pair in pairs
        if any(row.holds(dom.position[pair.place.first]) for row in learner.foreign[column])
    }


def _wrong(examples: Examples, dom: DomIndex, rows: Sequence[MarkedRow]) -> dict[str, list[int]]:
    columns = list(dict.fromkeys(column for row in rows for column, _ in row.all_marks()))
    wrong = defaultdict(list)
    for page, example in enumerate(examples.examples):
        for each in example.wrong:
            if each.column not in columns:
                cause = f'"{each.column}" is marked as wrong, but no example has that column'
                raise InputError(cause, at=examples.source, cure=suggest(each.column, columns))
            element = element_at(example, dom, page, each.at, examples.source)
            wrong[each.column].append(dom.position[element])
    return wrong
