"""How a run went, in a few lines."""

from collections import Counter
from dataclasses import dataclass, field

from desdl_scrapy.crawl.logs import printable
from desdl_scrapy.health.profiles import Profile
from desdl_scrapy.runs.trace import unmatched_paths
from desdl_scrapy.script.syntax import Script
from desdl_scrapy.store.history.changes import TableChanges
from desdl_scrapy.store.history.runs import Run, State
from desdl_scrapy.words import plural

_FAILURES_SHOWN = 20
_NEIGHBOURS_SHOWN = 3


@dataclass
class Report:
    script: Script
    run: Run | None = None  # as it was last seen
    tally: Counter[str] = field(default_factory=Counter)  # of all its workers
    failures: list[dict[str, str]] = field(default_factory=list)
    database: str | None = None  # None: a throwaway one
    beside: list[Run] = field(default_factory=list)  # harvests of its site, with other parameters
    feeds: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)  # what went wrong with this worker

    @property
    def exit_code(self) -> int:
        is_published = self.run is not None and self.run.state is State.PUBLISHED
        return 0 if is_published and not self.tally["failed"] and not self.errors else 1

    def summary(self) -> str:
        lines = [
            *(f"WARNING: {warning}" for warning in unmatched_paths(self.script, self.tally)),
            *self._counts(),
            *self._failures(),
            *self._health(),
            *self._neighbours(),
            *(f"ERROR: {error}" for error in self.errors),
            *self._whereabouts(),
        ]
        return "\n".join(map(printable, lines))

    def _counts(self) -> list[str]:
        tally, records = self.tally, records_by_table(self.tally)
        counts = [plural(tally["pages"], "page"), plural(sum(records.values()), "record")]
        extras = {
            "failed": "failed",
            "skipped": "skipped as repeats",
            "dropped": "dropped by a pipeline",
            "forbidden": "forbidden by robots.txt",
        }
        counts += [f"{tally[name]:,} {words}" for name, words in extras.items() if tally[name]]
        changes = self.run.report.get("changes", {}) if self.run and self.database else {}
        lines = [f"{self.script.name}: {', '.join(counts)}"]
        found = {table: plural(count, "record") for table, count in records.items()}
        found |= {table: str(TableChanges(**counts)) for table, counts in changes.items()}
        lines += [f"  {table}: {description}" for table, description in found.items()]
        if empty := Profile(tally).empty.total():
            lines.append(f"  nothing was found on {plural(empty, 'page')}")
        if tally["unconverted"]:
            unconverted = plural(tally["unconverted"], "value")
            lines.append(f"  {unconverted} did not convert to the TYPE; see _unconverted")
        for key, count in _counted("keyless", tally).items():
            lines.append(f"  the KEY {key} is missing from {plural(count, 'record')}")
        return lines

    def _failures(self) -> list[str]:
        shown = self.failures[:_FAILURES_SHOWN]
        lines = [f"  failed: {each['url']}: {each['cause']}" for each in shown]
        if (more := self.tally["failed"] - len(shown)) > 0:
            lines.append(f"  and {plural(more, 'more failure')}; see `desdl runs`")
        return lines

    def _health(self) -> list[str]:
        report = self.run.report if self.run else {}
        lines = [
            f"  mended {each['pattern']}: version {each['version']}, {each['note']}"
            for each in report.get("repairs", ())
        ]
        for each in (each for each in report.get("health", ()) if each["problem"]):
            subject = ".".join(filter(None, (each["table"], each["column"])))
            sample = f"; see {each['sample_url']}" if each["sample_url"] else ""
            lines.append(f"  unhealthy: {subject}: {each['problem']}{sample}")
        return lines

    def _neighbours(self) -> list[str]:
        return [
            f"  run {each.id} had other parameters, so its objects stay beside these; "
            f"`desdl retire {each.id}` removes them"
            for each in self.beside[-_NEIGHBOURS_SHOWN:]
        ]

    def _whereabouts(self) -> list[str]:
        lines = [f"Wrote {', '.join(self.feeds)}"] if self.feeds else []
        if self.run is None or self.database is None:
            return lines
        if self.run.state is State.RUNNING:
            return [*lines, f"Run {self.run.id} is unfinished; --resume goes on with it"]
        if self.run.state is State.WITHHELD:
            accept = f"if the change is real, run `desdl accept {self.run.id}`"
            return [
                *lines,
                f"Run {self.run.id} is withheld, and the last good data stays; {accept}",
            ]
        if self.run.state is not State.PUBLISHED:
            return [*lines, f"Run {self.run.id} is {self.run.state}, in {self.database}"]
        limited = ", cut short by its limit," if self.run.limited else ""
        return [*lines, f"Run {self.run.id}{limited} is stored in {self.database}"]


def records_by_table(tally: Counter[str]) -> dict[str, int]:
    return _counted("records", tally)


def _counted(wanted: str, tally: Counter[str]) -> dict[str, int]:
    counts = ((name.partition("/"), count) for name, count in tally.items())
    return {subject: count for (kind, _, subject), count in counts if kind == wanted}
