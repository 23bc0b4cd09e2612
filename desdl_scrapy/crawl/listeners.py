"""Tells the item pipelines that have `process_changes` what a published run has changed."""

from collections.abc import Iterable
from contextlib import closing
from typing import Any

from desdl_scrapy.crawl.responses import describe_error
from desdl_scrapy.store.database import Database
from desdl_scrapy.store.history.reading import read_changes
from desdl_scrapy.store.history.runs import Run


def announce_changes(database: Database, run: Run, pipelines: Iterable[Any]) -> list[str]:
    """Returns what went wrong. The run is stored, whatever they do."""
    errors = []
    for pipeline in (each for each in pipelines if hasattr(each, "process_changes")):
        for table in run.report.get("changes", ()):
            try:
                with closing(read_changes(database, table, run.id)) as changes:
                    pipeline.process_changes(table, changes)
            except Exception as error:  # noqa: BLE001 (a user's code must not silence the others)
                errors.append(f"{type(pipeline).__name__}: {describe_error(error)}")
    return errors
