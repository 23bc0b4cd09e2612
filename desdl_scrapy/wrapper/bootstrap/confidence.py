"""Says how far each column can be trusted, and refuses where a pattern would be a guess."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from desdl_scrapy.errors import DesdlError
from desdl_scrapy.words import plural
from desdl_scrapy.wrapper.bootstrap.assembler import FoundRow
from desdl_scrapy.wrapper.bootstrap.result import Bootstrapped
from desdl_scrapy.wrapper.bootstrap.scoring import ColumnScores
from desdl_scrapy.wrapper.bootstrap.source import KnownObjects
from desdl_scrapy.wrapper.bootstrap.teaching import Teacher

_LEAST_EVIDENCE = 1.5  # as much as one and a half rare values, seen to the letter
_LEAST_MARK = 0.5  # a column that the pattern gets less right than this is left out
_LEAST_FILL = 0.25
_BY_SHAPE = 0.7  # the most confidence that shape alone earns


class TooLittleOverlapError(DesdlError):
    """The pages do not show enough of the source for a pattern to be trusted."""

    def __init__(self, finding: str) -> None:
        super().__init__(
            f"the pages have too little overlap with the source ({finding})",
            cure="give pages that show more of its objects, or teach with `desdl learn`",
        )
        self.finding = finding


@dataclass
class _Grounds:
    """The rows in which a column was found, and what those that agree with the source add up to."""

    rows: int = 0
    agreeing: int = 0
    likeness: float = 0.0

    @property
    def belief(self) -> float:
        """Each row that agrees more than halves the doubt."""
        if not self.agreeing:
            return _BY_SHAPE * (1 - 0.5**self.rows)
        return float((1 - 0.3**self.likeness) * (self.likeness / self.agreeing) ** 0.25)

    def __str__(self) -> str:
        if not self.agreeing:
            return (
                f"no value is the source's; found by shape and place in {plural(self.rows, 'row')}"
            )
        how = "the same as" if self.likeness == self.agreeing else "like"
        return f"{how} the source's in {plural(self.agreeing, 'row')}"


def check_overlap(found_rows: Sequence[FoundRow], source: KnownObjects) -> None:
    evidence: dict[tuple[str, str], float] = {}
    for found_row in found_rows:
        for row in found_row.rows():
            for column, cell in row.cells.items():
                weight = source.profiles[column].weight(row.link.record.cells[column][0])
                evidence[column, cell[0].text] = weight * cell[0].likeness ** 2
    if sum(evidence.values()) < _LEAST_EVIDENCE or _may_be_chance(found_rows, source):
        found = f"only {len(found_rows)}" if found_rows else "none"
        raise TooLittleOverlapError(f"{found} of its {plural(source.size, 'object')} recognised")
    _check_columns(_grounds(found_rows), source)


def _may_be_chance(found_rows: Sequence[FoundRow], source: KnownObjects) -> bool:
    """Whether only one object was found, and its page does not say that it is about it."""
    found_row, *others = found_rows
    link = found_row.link
    return not (
        others
        or found_row.inner
        or len(source.candidates[found_row.indexed]) == 1
        or link.is_same_page
        or any(link.is_headline(match) for _, match in found_row.values())
    )


def _check_columns(found: Collection[str], source: KnownObjects) -> None:
    """Refuses if too many columns are lacking, as when only related items were found."""
    lacking = [column for column in source.profiles if column not in found]
    # An inner table that the pages do not have at all is one lack, however many its columns.
    tables = set(map(_top, found))
    lacks = {c if _top(c) in tables else _top(c): c for c in lacking}
    is_outweighed = _weight(lacks.values(), source) > 1.5 * _weight(found, source)
    if len(found) < min(2, len(source.profiles)) or is_outweighed:
        raise TooLittleOverlapError(f"nothing found for {', '.join(lacking)}")


def _top(column: str) -> str:
    return column.partition(".")[0]


def _weight(columns: Collection[str], source: KnownObjects) -> float:
    return sum(min(source.profiles[column].size / source.profiled, 1) for column in columns)


def judge(teacher: Teacher, source: KnownObjects) -> Bootstrapped:
    """Teaches, and then teaches again without the columns that could not be learned."""
    attempt = teacher.teach()
    grounds = _grounds(teacher.found_rows)
    if unlearned := [c for c in grounds if _is_unlearned(c, attempt.scores, grounds[c])]:
        grounds = {column: each for column, each in grounds.items() if column not in unlearned}
        _check_columns(grounds, source)
        attempt = teacher.without(unlearned).teach()
        if unlearned := [column for column in grounds if attempt.scores.of(column) < _LEAST_MARK]:
            raise TooLittleOverlapError(f"no rule fits the values found for {', '.join(unlearned)}")
    return Bootstrapped(
        attempt.pattern,
        attempt.examples,
        confidence={
            column: round(
                attempt.scores.of(column) * attempt.scores.fill(column) * grounds[column].belief, 2
            )
            for column in source.profiles
            if column in grounds
        },
        missing=tuple(column for column in source.profiles if column not in grounds),
        recognised=len({each.link.record for each in teacher.found_rows}),
        pages=len(teacher.indexed_pages),
        grounds={column: str(each) for column, each in grounds.items()},
    )


def _is_unlearned(column: str, scores: ColumnScores, grounds: _Grounds) -> bool:
    """A column that most objects should have, and that one row shows, is there by chance."""
    is_chance = grounds.rows == 1 and scores.fill(column) < _LEAST_FILL
    return is_chance or scores.of(column) < _LEAST_MARK


def _grounds(found_rows: Sequence[FoundRow]) -> dict[str, _Grounds]:
    grounds: dict[str, _Grounds] = defaultdict(_Grounds)
    for found_row in found_rows:
        for row in found_row.rows():
            for column, cell in row.cells.items():
                likeness = max(match.likeness for match in cell)
                grounds[column].rows += 1
                grounds[column].agreeing += likeness > 0
                grounds[column].likeness += likeness
    return dict(grounds)
