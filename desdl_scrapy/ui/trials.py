"""Tries a script's text on a few pages. Nothing is stored, and the saved script stays as it is."""

import secrets
from collections.abc import Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from desdl_scrapy.tables.repository import read_repository
from desdl_scrapy.ui.processes import Crawl
from desdl_scrapy.ui.schemes import Heading
from desdl_scrapy.ui.script_files import write_script

TRIAL_PAGES = 10
TRIAL_SECONDS = 90
_RECORDS_SHOWN = 100


def try_script(
    text: str, file: Path, arguments: Mapping[str, str], running: set[Crawl]
) -> dict[str, Any]:
    """`file` is where the script belongs. The crawl is in `running` while it lasts."""
    copy = file.with_name(f".trial-{secrets.token_hex(4)}.desdl")  # beside its patterns
    feed = copy.with_suffix(".jsonl")
    try:
        write_script(copy, text)
        settings = {"DESDL_DB": "none", "DESDL_LIMIT": TRIAL_PAGES, "DESDL_TRACE": True}
        running.add(crawl := Crawl(copy, arguments, settings, feed))
        crawl.finish(TRIAL_SECONDS)
        running.discard(crawl)
        records = read_repository(feed) if feed.exists() else None
        log = crawl.log.replace(copy.name, file.name).splitlines()
        return {
            "isGood": crawl.exit_code == 0,
            "count": sum(1 for _ in records or ()),
            "objects": list(islice(records or (), _RECORDS_SHOWN)),
            "scheme": records and Heading.of(records.scheme),
            "trace": [line.removeprefix("NOTICE: ") for line in log if feed.name not in line],
        }
    finally:
        copy.unlink(missing_ok=True)
        feed.unlink(missing_ok=True)
        with suppress(OSError):
            file.parent.rmdir()  # if the trial made it
