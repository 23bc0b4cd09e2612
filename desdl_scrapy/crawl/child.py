"""A run in a child process. Its arguments come on standard input, where `ps` does not show them."""

import json
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from desdl_scrapy.crawl.launch import run_script
from desdl_scrapy.errors import DesdlError
from desdl_scrapy.project import sites_folder
from desdl_scrapy.runs.report import Report
from desdl_scrapy.script.sites import find_script


def main(
    site: str,
    arguments: Mapping[str, str],
    overrides: Mapping[str, Any],
    append_to: Sequence[str] = (),
    overwrite: Sequence[str] = (),
    answer: str | None = None,
) -> int:
    """If there is an `answer` file, it gets the run's result, or what kept it from starting."""
    try:
        script = find_script(site, sites_folder(overrides.get("DESDL_PATTERNS")))
        report = run_script(script, arguments, overrides, append_to, overwrite)
        result, status = _result(report), report.exit_code
    except DesdlError as error:
        result, status = {"error": str(error)}, error.exit_code
        if not answer:
            print(error, file=sys.stderr)
    if answer:
        Path(answer).write_text(json.dumps(result))
    return status


def _result(report: Report) -> dict[str, object]:
    run, counts = report.run, report.counts
    return {
        "ok": report.exit_code == 0,
        "run": run.id if run and report.database else None,
        "state": run.state.value if run else "abandoned",
        "pages": counts.pages,
        "records": counts.records.total(),
        "failed": counts.failed,
        "summary": report.summary(),
    }


if __name__ == "__main__":
    sys.exit(main(*json.load(sys.stdin)))
