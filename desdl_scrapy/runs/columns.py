"""What a record's columns mean for judging its page: which are its own, and which are its KEY."""

from dataclasses import dataclass

from desdl_scrapy.health.shapes import shape_of
from desdl_scrapy.script.effects import Output
from desdl_scrapy.script.syntax import Emit, Extract, Script, Service, Step, Var, binds, fold, walk
from desdl_scrapy.script.template import Template
from desdl_scrapy.tables.scheme import Object, is_blank


@dataclass(frozen=True)
class RecordColumns:
    own: tuple[str, ...]  # read from the page: neither inherited nor written in the script
    key: tuple[str, ...]  # empty, too, for a KEY that only a pipeline fills in

    def lacks_key(self, record: Object) -> bool:
        return bool(self.key) and all(is_blank(record.get(name)) for name in self.key)

    def lacking(self, record: Object) -> float:
        """The share of its own columns, apart from the KEY, that are blank."""
        others = [name for name in self.own if name not in self.key]
        blank = sum(is_blank(record.get(name)) for name in others)
        return blank / len(others) if others else float(self.lacks_key(record))

    def has_figure(self, record: Object) -> bool:
        cells = (record.get(name) for name in self.own)
        return any(type(each) in (int, float) or shape_of(each) == "amount" for each in cells)

    def is_banner(self, record: Object) -> bool:
        return self.lacks_key(record) and self.lacking(record) > 0.5


class ColumnFinder:
    def __init__(self, script: Script) -> None:
        self._script = script
        self._read = {
            step: _read_from_page(each)
            for each in script.services.values()
            for step in walk(each.body)
        }
        self._known: dict[object, RecordColumns] = {}

    def of(self, output: Output, record: Object) -> RecordColumns:
        step, variables = output.step, tuple(each.name for each in output.values)
        extracted: tuple[str, ...] = ()
        if isinstance(step, Extract):
            variants = (tuple(each.name for each in row) for row in step.pattern.scheme.variants)
            extracted = max(variants, key=lambda names: len(record.keys() & names), default=())
        if (known := self._known.get((step, variables, extracted))) is None:
            own = (*(name for name in variables if fold(name) in self._read[step]), *extracted)
            names = (*variables, *extracted)
            key = key_of(self._script, step, self._script.table_of(step), names)
            known = RecordColumns(own or names, key if set(key) <= set(names) else ())
            self._known[step, variables, extracted] = known
        return known


def key_of(script: Script, step: Step, table: str, names: tuple[str, ...]) -> tuple[str, ...]:
    """A record's KEY, spelled as its columns are."""
    key = step.key if isinstance(step, Emit | Extract) else None
    columns = {fold(name): name for name in names} if key or script.key else {}
    # The script's KEY serves another table only if that table has its columns.
    if key is None and (table == script.name or set(map(fold, script.key)) <= columns.keys()):
        key = script.key
    return tuple(columns.get(fold(name), name) for name in key or ())


def _read_from_page(service: Service) -> set[str]:
    def is_telling(step: Step) -> bool:
        return not (
            isinstance(step, Var) and (isinstance(step.source, Template) or step.is_volatile)
        )

    return {fold(name) for step in walk(service.body) if (name := binds(step)) and is_telling(step)}
