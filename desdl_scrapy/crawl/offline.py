"""Runs that only give their records, such as those that read kept pages in place of a site."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from desdl_scrapy.crawl.child_run import CHILD_COMMAND
from desdl_scrapy.errors import InputError
from desdl_scrapy.script.secrets import MASK
from desdl_scrapy.script.syntax import Script
from desdl_scrapy.tables.repository import read_repository
from desdl_scrapy.tables.scheme import Object

_UNPACED = {
    "ROBOTSTXT_OBEY": "False",
    "AUTOTHROTTLE_ENABLED": "False",
    "DOWNLOAD_DELAY": "0",
    "HTTPCACHE_ENABLED": "False",
}


@dataclass(frozen=True)
class Output:
    records: Iterable[Object]
    summary: str
    exit_code: int


def replay_settings(folder: Path, settings: Mapping[str, str]) -> dict[str, str]:
    return {**_UNPACED, **settings, "DESDL_REPLAY": str(folder)}


def replay_arguments(script: Script, recorded: Mapping[str, str]) -> dict[str, str]:
    """The kept pages have a mask for each secret, so that is what the run is given."""
    return {
        param.name: MASK if param.secret else recorded[param.name]
        for param in script.params
        if param.secret or param.name in recorded
    }


@contextmanager
def run_for_records(
    script: Path,
    arguments: Mapping[str, str],
    settings: Mapping[str, object],
    environment: Mapping[str, str] | None = None,
) -> Iterator[Output]:
    """In a process of its own, since Scrapy's reactor runs once. Its arguments may be secret."""
    overrides = {**settings, "DESDL_DB": "none", "DESDL_ARCHIVE": ""}
    with tempfile.TemporaryDirectory() as scratch:
        feed = Path(scratch, "records.jsonl")
        done = subprocess.run(
            CHILD_COMMAND,
            input=json.dumps([str(script), dict(arguments), overrides, [], [str(feed)]]),
            env={**os.environ, **(environment or {})},
            capture_output=True,
            text=True,
        )
        said = "\n".join(line for line in done.stderr.splitlines() if scratch not in line)
        if done.returncode == InputError.exit_code:
            raise InputError(said)
        yield Output(read_repository(feed) if feed.exists() else (), said, done.returncode)
