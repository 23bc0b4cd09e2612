"""A run's health check: what its tables become, against what they were."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import Connection

from desdl_scrapy.health.findings import Finding, TableProfile, check_table
from desdl_scrapy.runs.testimony import find_disputes
from desdl_scrapy.script.syntax import Emit, Extract, Script, Var, outputs
from desdl_scrapy.store.counts import Counts
from desdl_scrapy.store.history.publishing import keys_by_table
from desdl_scrapy.store.history.reading import sample_objects
from desdl_scrapy.store.history.runs import Run, published_runs

RUNS_COMPARED = 30
_SAMPLE = 1000  # of a table's objects
_AFTER_UPGRADE = ", perhaps because this release reads values that the last one misread"


class Checkup:
    """Made before the run is published, and asked after it, in the same transaction."""

    def __init__(self, connection: Connection, script: Script, run: Run) -> None:
        self._connection = connection
        self._script = script
        self._run = run
        self._earlier = published_runs(connection, run, RUNS_COMPARED)
        self._former_tables = keys_by_table(connection, next(iter(self._earlier), None))
        self._before = {table: self._profile(table) for table in self._former_tables}

    def findings(self, counts: Counts, *, is_cut: bool) -> list[Finding]:
        found: list[Finding] = []
        sizes = []
        for table, key in keys_by_table(self._connection, self._run).items():
            now = self._profile(table, key)
            sizes.append(now.size)
            if self._is_output(table) or counts.records[table]:
                before = self._before.get(table, TableProfile(0, []))
                found += check_table(table, now, before, self._fills(table))
        if self._earlier:
            found += find_disputes(counts, self._earlier[0].counts)
        had = sum(each.size for each in self._before.values())
        is_explained = is_cut or (not had and (counts.failed or counts.dropped or counts.kept))
        is_watch = any(_was_rightly_empty(each) for each in self._earlier)
        if sizes and not (
            any(sizes) or is_explained or is_watch or any(each.problem for each in found)
        ):
            problem = f"no records where there were {had:,}" if had else "it found no records"
            found.append(Finding(self._script.name, None, problem))
        if (
            self._earlier
            and "cutoff" not in self._earlier[0].report
            and self._earlier[0].script_hash
        ):
            found = [
                replace(each, problem=each.problem + _AFTER_UPGRADE)
                if each.problem and each.column
                else each
                for each in found
            ]
        return found

    def _profile(self, table: str, key: Sequence[str] = ()) -> TableProfile:
        return TableProfile(*sample_objects(self._connection, table, self._run.scope, _SAMPLE), key)

    def _fills(self, table: str) -> dict[str, list[float]]:
        """How each column was filled in the runs since the last one that a person accepted."""
        by_run: list[tuple[Run, dict[str, float]]] = []
        for run in self._earlier:
            own = (each for each in run.report.get("health", ()) if each["table"] == table)
            if fills := {each["column"]: each["fill"] for each in own if each["fill"] is not None}:
                by_run.append((run, fills))
            if run.accepted:
                break
        history = defaultdict(list)
        expected = self._columns_of(table)
        is_same = {run.id: run.script_hash == self._run.script_hash for run, _ in by_run}
        for column in dict.fromkeys(column for _, fills in by_run for column in fills):
            # What the user has taken out of the script is not missing from the site.
            is_expected = not expected.isdisjoint((column, column.partition(".")[0]))
            for run, fills in by_run:
                if is_same[run.id] or (is_expected and column in fills):
                    history[column].append(fills.get(column, 0.0))
        return dict(history)

    def _is_output(self, table: str) -> bool:
        is_same = bool(self._earlier) and self._earlier[0].script_hash == self._run.script_hash
        return is_same or table in output_tables(self._script)

    def _columns_of(self, table: str) -> set[str]:
        script, names = self._script, set[str]()
        variables = {step.name for step in script.steps() if isinstance(step, Var)}
        for step in filter(outputs, script.steps()):
            if script.table_of(step) == table:
                names.update((step.variables if isinstance(step, Emit) else None) or variables)
                if isinstance(step, Extract):
                    names.update(each.name for row in step.pattern.scheme.variants for each in row)
        return names


def output_tables(script: Script) -> set[str]:
    return {script.table_of(step) for step in script.steps() if outputs(step)}


def _was_rightly_empty(run: Run) -> bool:
    """An empty run is published only by a person, an older release, or after such a run."""
    counts = run.counts
    is_empty = not (counts.records.total() or counts.failed or counts.kept or counts.dropped)
    return is_empty and bool(run.script_hash) and not run.limited
