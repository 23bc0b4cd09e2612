"""The end of a run: the last worker gives the verdict, and all of them read it."""

from collections import Counter

from sqlalchemy import Connection

from desdl_scrapy.crawl.report import Report
from desdl_scrapy.store import crawls, frontier
from desdl_scrapy.store.publish import Verdict, close_run
from desdl_scrapy.store.runs import Run, get_run


def close_crawl(connection: Connection, run: Run) -> None:
    """Publishes the run, unless another worker has. What is still pending is given up."""
    if (crawl := crawls.read_crawl(connection, run.id, lock=True)) is None:
        return
    is_cut = crawl.tally["cut"] or frontier.has_open(connection, run.id)
    report = {"tally": crawl.tally, "failures": crawls.list_failures(connection, run.id)}
    crawls.delete_crawl(connection, run.id)
    close_run(connection, run, Verdict.LIMITED if is_cut else Verdict.ENDED, report)
    if not is_cut:
        for older in crawls.unfinished_runs(connection, run.site, run.parameters):
            if older.id < run.id:
                crawls.abandon_if_deserted(connection, older.id)


def fill_report(connection: Connection, run: int, report: Report) -> None:
    report.run = get_run(connection, run)
    if crawl := crawls.read_crawl(connection, run):
        report.tally, report.failures = crawl.tally, crawls.list_failures(connection, run)
    else:
        report.tally = Counter(report.run.report.get("tally", {}))
        report.failures = report.run.report.get("failures", [])
