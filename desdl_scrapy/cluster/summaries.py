"""A run's counts and report, as the scheduler, `desdl status` and the metrics use them."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection

from desdl_scrapy.store.history.runs import Run
from desdl_scrapy.store.queue import open_runs


@dataclass(frozen=True)
class RunSummary:
    run: Run
    has_queue: bool  # a worker has joined it, and it is still open
    done: int  # invocations
    waiting: int
    pages: int
    failed: int
    kept: int  # pages whose earlier objects stay, because they could not be read
    kept_objects: int
    records: int
    causes: list[dict[str, Any]]  # why pages were kept, each with their number and one address
    failures: list[dict[str, Any]]
    health: list[dict[str, Any]]
    repairs: list[dict[str, Any]]


def summarize(connection: Connection, run: Run) -> RunSummary:
    so_far = open_runs.counts_so_far(connection, run)
    counts, report = so_far or run.counts, run.report
    return RunSummary(
        run,
        has_queue=so_far is not None,
        done=counts.done,
        waiting=counts.invoked - counts.done if so_far else 0,
        pages=counts.pages,
        failed=counts.failed,
        kept=report.get("kept", counts.failed),
        kept_objects=sum(each["removals_withheld"] for each in report.get("changes", {}).values()),
        records=counts.records.total(),
        causes=[*report.get("causes", ()), *report.get("doubts", ())],
        **{key: report.get(key, []) for key in ("failures", "health", "repairs")},
    )
