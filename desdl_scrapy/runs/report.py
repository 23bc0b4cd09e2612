"""How a run went, in a few lines."""

from dataclasses import dataclass, field
from typing import Any

from desdl_scrapy.logs import printable
from desdl_scrapy.runs.trace import unmatched_paths
from desdl_scrapy.script.syntax import Script
from desdl_scrapy.store.counts import Counts
from desdl_scrapy.store.history.changes import TableChanges
from desdl_scrapy.store.history.runs import Run, State
from desdl_scrapy.words import plural

_CAUSES_SHOWN = 20
_NEIGHBOURS_SHOWN = 3


@dataclass
class Report:
    script: Script
    run: Run | None = None  # as it was last seen
    counts: Counts = field(default_factory=Counts)  # of all its workers
    causes: list[dict[str, Any]] = field(default_factory=list)  # of its failures
    database: str | None = None  # None: a throwaway one
    beside: list[Run] = field(default_factory=list)  # harvests of its site, with other parameters
    feeds: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)  # what went wrong with this worker

    @property
    def exit_code(self) -> int:
        is_published = self.run is not None and self.run.state is State.PUBLISHED
        return 0 if is_published and not self.counts.failed and not self.errors else 1

    def summary(self) -> str:
        lines = [
            *(f"WARNING: {warning}" for warning in unmatched_paths(self.script, self.counts)),
            *self._counts(),
            *self._causes(),
            *self._health(),
            *self._neighbours(),
            *(f"ERROR: {error}" for error in self.errors),
            *self._ending(),
        ]
        return "\n".join(map(printable, lines))

    def _counts(self) -> list[str]:
        counts = self.counts
        extras = {
            "pages unchanged": counts.unchanged,
            "failed": counts.failed,
            "gone": counts.gone,
            "skipped as repeats": counts.skipped,
            "dropped by a pipeline": counts.dropped,
            "kept by a DESDLet or a pipeline": counts.kept,
            "forbidden by robots.txt": counts.forbidden,
        }
        totals = [plural(counts.pages, "page"), plural(counts.records.total(), "record")]
        totals += [f"{count:,} {words}" for words, count in extras.items() if count]
        changes = self.run.report.get("changes", {}) if self.run and self.database else {}
        found = {table: plural(count, "record") for table, count in counts.records.items()}
        found |= {table: str(TableChanges(**each)) for table, each in changes.items()}
        lines = [f"{self.script.name}: {', '.join(totals)}"]
        lines += [f"  {table}: {description}" for table, description in found.items()]
        for reason, count in counts.unread.most_common(_CAUSES_SHOWN):
            example = counts.examples.get(reason)
            lines.append(
                f"  {plural(count, 'value')} did not convert because {reason}, such as {example}"
            )
        for key, count in counts.keyless.items():
            lines.append(f"  the KEY {key} is missing from {plural(count, 'record')}")
        if counts.banners:
            lines.append(
                f"  left out {plural(counts.banners, 'record')} with no KEY and little else"
            )
        return lines

    def _causes(self) -> list[str]:
        doubts = self.run.report.get("doubts", []) if self.run else []
        lines = [f"  failed: {describe_cause(each)}" for each in self.causes[:_CAUSES_SHOWN]]
        if (
            more := self.counts.failed - sum(each["pages"] for each in self.causes[:_CAUSES_SHOWN])
        ) > 0:
            lines.append(f"  and {plural(more, 'more failure')}; see `desdl runs`")
        return lines + [f"  kept: {describe_cause(each)}" for each in doubts[:_CAUSES_SHOWN]]

    def _health(self) -> list[str]:
        report = self.run.report if self.run else {}
        lines = [
            f"  mended {each['pattern']}: version {each['version']}, {each['note']}"
            for each in report.get("repairs", ())
        ]
        if self.counts.failed or (self.run and self.run.state is State.WITHHELD):
            lines += [f"  not mended: {reason}" for reason in self.counts.unmended]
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

    def _ending(self) -> list[str]:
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
        if later := self.run.report.get("overtaken_by"):
            return [*lines, f"Run {self.run.id} is not published, since the later run {later} is"]
        if self.run.state is not State.PUBLISHED:
            return [*lines, f"Run {self.run.id} is {self.run.state}, in {self.database}"]
        limited = ", cut short by its limit," if self.run.limited else ""
        return [*lines, f"Run {self.run.id}{limited} is stored in {self.database}"]


def describe_cause(cause: dict[str, Any]) -> str:
    more = f" (and {cause['pages'] - 1:,} more)" if cause["pages"] > 1 else ""
    return f"{cause['url']}: {cause['cause']}{more}"
