"""The end of a run: the last worker gives the verdict, and all of them read it."""

from collections import Counter
from dataclasses import asdict

from sqlalchemy import Connection

from desdl_scrapy.crawl.checkup import check_health
from desdl_scrapy.runs.extraction import reread_count
from desdl_scrapy.runs.report import Report, records_by_table
from desdl_scrapy.script.syntax import Script, outputs
from desdl_scrapy.store.history.patterns import Version, list_versions
from desdl_scrapy.store.history.publishing import Verdict, close_run
from desdl_scrapy.store.history.runs import get_run
from desdl_scrapy.store.history.writing import Harvest, Layout
from desdl_scrapy.store.queue import invocations, open_runs
from desdl_scrapy.words import plural


def close_crawl(
    harvest: Harvest, script: Script, checks_health: bool, connection: Connection
) -> bool:
    """Gives the verdict, unless another worker has. True if this call has published the run."""
    run = harvest.run
    if (crawl := open_runs.read_crawl(connection, run.id, lock=True)) is None:
        return False
    is_cut = bool(crawl.tally["cut"]) or invocations.has_open(connection, run.id)
    health = check_health(harvest.database, connection, script, run, crawl.tally, is_cut=is_cut)
    repairs = (each for each in list_versions(connection, run.site) if each.run == run.id)
    report = {
        "tally": crawl.tally,
        "failures": open_runs.list_failures(connection, run.id),
        "health": [asdict(finding) for finding in health],
        "repairs": [_describe_repair(each, crawl.tally) for each in repairs if each.parent],
    }
    open_runs.delete_crawl(connection, run.id)
    if checks_health and any(finding.problem for finding in health):
        close_run(connection, run, Verdict.WITHHELD, report, limited=is_cut)
        return False
    for table in _empty_tables(script, crawl.tally):
        harvest.declare(connection, Layout(table))  # so that it can be exported, and is empty
    close_run(connection, run, Verdict.LIMITED if is_cut else Verdict.ENDED, report)
    for older in () if is_cut else open_runs.unfinished_runs(connection, run.site, run.parameters):
        if older.id < run.id:
            open_runs.abandon_if_deserted(connection, older.id)
    return True


def fill_report(connection: Connection, run: int, report: Report) -> None:
    report.run = get_run(connection, run)
    if crawl := open_runs.read_crawl(connection, run):
        report.tally, report.failures = crawl.tally, open_runs.list_failures(connection, run)
    else:
        report.tally = Counter(report.run.report.get("tally", {}))
        report.failures = report.run.report.get("failures", [])


def _describe_repair(version: Version, tally: Counter[str]) -> dict[str, object]:
    reread = tally[reread_count(version)]
    note = f"{version.note}; {plural(reread, 'page')} reread"
    return {"pattern": version.file, "version": version.version, "reread": reread, "note": note}


def _empty_tables(script: Script, tally: Counter[str]) -> set[str]:
    tables = {script.table_of(step) for step in script.steps() if outputs(step)}
    return tables - records_by_table(+tally).keys()
