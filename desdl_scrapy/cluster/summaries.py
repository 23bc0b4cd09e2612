"""What the cluster needs to know of a run. No other module here reads a run's report or counts."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection

from desdl_scrapy.runs.report import records_by_table
from desdl_scrapy.store.history.runs import Run, State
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
    records: int
    failures: list[dict[str, Any]]
    health: list[dict[str, Any]]
    repairs: list[dict[str, Any]]


def summarize(connection: Connection, run: Run) -> RunSummary:
    crawl = open_runs.read_crawl(connection, run.id) if run.state is State.RUNNING else None
    tally = crawl.tally if crawl else Counter(run.report.get("tally", {}))
    return RunSummary(
        run,
        has_queue=crawl is not None,
        done=tally["done"],
        waiting=tally["invoked"] - tally["done"] if crawl else 0,
        pages=tally["pages"],
        failed=tally["failed"],
        kept=tally["failed"],
        records=sum(records_by_table(tally).values()),
        **{key: run.report.get(key, []) for key in ("failures", "health", "repairs")},
    )
