"""How a scheduled run ended, as a line of the log and as the webhook's message."""

from dataclasses import dataclass

from desdl_scrapy.cluster.summaries import RunSummary
from desdl_scrapy.store.history.runs import State

_FAILURES_SENT = 20


@dataclass(frozen=True)
class RunEnding:
    site: str
    summary: RunSummary | None = None  # None if the database could not give it
    cause: str | None = None  # why the scheduler gave it up

    @property
    def has_failed(self) -> bool:
        summary = self.summary
        return not summary or summary.run.state is not State.PUBLISHED or summary.failed > 0

    @property
    def events(self) -> list[str]:
        happened = {"repaired": self.summary and self.summary.repairs, "failed": self.has_failed}
        return [event for event, has_happened in happened.items() if has_happened]

    @property
    def headline(self) -> str:
        """It quotes nothing from the site, since a chat service would read that as markup."""
        if not (summary := self.summary):
            return f"{self.site}: the run failed"
        counts = f"pages read: {summary.pages:,}, failed: {summary.failed:,}"
        counts += f", objects kept: {summary.kept_objects:,}" if summary.kept_objects else ""
        verdict = {
            State.RUNNING: "was given up",
            State.ABANDONED: "was given up" if self.cause else "was stopped",
            State.WITHHELD: "failed its health check, and is withheld",
            State.PUBLISHED: f"is published ({counts})",
        }[summary.run.state]
        repair = ", after a repair" if summary.repairs else ""
        return f"{self.site}: run {summary.run.id} {verdict}{repair}"

    def message(self, event: str) -> dict[str, object]:
        summary = self.summary
        return {
            "format": 1,
            "event": event,
            "text": self.headline,
            "site": self.site,
            "run": summary and summary.run.id,
            "state": summary and summary.run.state.value,
            "cause": self.cause,
            "failures": summary.failures[:_FAILURES_SENT] if summary else [],
            "kept": summary.kept_objects if summary else 0,
            "causes": summary.causes if summary else [],
            "health": summary.health if summary else [],
            "repairs": summary.repairs if summary else [],
        }
