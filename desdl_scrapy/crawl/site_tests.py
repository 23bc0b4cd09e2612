"""A site's own test: its pages are recorded once, and replayed against the expected records."""

import json
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path

from desdl_scrapy.crawl.recording import INDEX_FILE, Recording
from desdl_scrapy.errors import DesdlError, InputError
from desdl_scrapy.script.parser import load_script
from desdl_scrapy.script.secrets import MASK
from desdl_scrapy.tables.repository import read_repository, write_repository
from desdl_scrapy.tables.scheme import Object

RECORDED_FOLDER, EXPECTED_FILE = "recorded", "expected.jsonl"

_DIFFERENCES_SHOWN = 10
_OFFLINE = {
    "ROBOTSTXT_OBEY": "False",
    "AUTOTHROTTLE_ENABLED": "False",
    "DOWNLOAD_DELAY": "0",
    "HTTPCACHE_ENABLED": "False",
}


def is_recorded(script: Path) -> bool:
    return (script.parent / RECORDED_FOLDER / INDEX_FILE).is_file()


def record_site(
    script: Path, arguments: Mapping[str, str], settings: Mapping[str, str], limit: int | None
) -> int:
    """Crawls the live site, and replaces its recording if all went well. Returns its records."""
    with tempfile.TemporaryDirectory() as scratch:
        draft = Path(scratch, RECORDED_FOLDER)
        recording = {"DESDL_RECORD": str(draft), "HTTPCACHE_ENABLED": "False"}
        records = _run(script, arguments, {**settings, **recording}, limit)
        shutil.rmtree(script.parent / RECORDED_FOLDER, ignore_errors=True)
        shutil.move(draft, script.parent / RECORDED_FOLDER)
    expect(script, records)
    return len(records)


def replay_site(script: Path, settings: Mapping[str, str]) -> list[Object]:
    if not is_recorded(script):
        raise InputError("it has no recording", at=script, cure="make one with --record")
    folder = script.parent / RECORDED_FOLDER
    recording = Recording.load(folder)
    params = load_script(script).params
    arguments = {
        param.name: MASK if param.secret else recording.parameters[param.name]
        for param in params
        if param.secret or param.name in recording.parameters
    }
    replaying = {**_OFFLINE, **settings, "DESDL_REPLAY": str(folder)}
    return _run(script, arguments, replaying, recording.limit)


def expect(script: Path, records: list[Object]) -> None:
    """In an order that does not depend on timing, so that the file diffs well."""
    in_order = sorted(records, key=lambda record: str(record.get("_page")))
    write_repository(in_order, script.parent / EXPECTED_FILE)


def differences(script: Path, records: list[Object]) -> list[str]:
    """How the records differ from the expected ones, in any order; column by column if it can."""
    expected = Counter(map(_canonical, read_repository(script.parent / EXPECTED_FILE)))
    found = Counter(map(_canonical, records))
    missing, extra = (
        [json.loads(text) for text in counts.elements()]
        for counts in (expected - found, found - expected)
    )
    lines = list(islice(_describe(missing, extra), _DIFFERENCES_SHOWN))
    counts = f"{len(missing)} of {expected.total()} expected records are missing or differ"
    return [f"{counts}, and {len(extra)} are not expected", *lines] if lines else []


def _run(
    script: Path, arguments: Mapping[str, str], settings: Mapping[str, str], limit: int | None
) -> list[Object]:
    """In a process of its own, since Scrapy's reactor runs once. Its arguments may be secret."""
    overrides = {**settings, "DESDL_DB": "none", "DESDL_LIMIT": limit}
    with tempfile.TemporaryDirectory() as scratch:
        feed = Path(scratch, "records.jsonl")
        done = subprocess.run(
            [sys.executable, "-m", "desdl_scrapy.crawl.child"],
            input=json.dumps([str(script), dict(arguments), overrides, [], [str(feed)]]),
            capture_output=True,
            text=True,
        )
        if done.returncode:
            error = InputError if done.returncode == InputError.exit_code else DesdlError
            raise error(done.stderr.strip())
        return list(read_repository(feed))


def _canonical(record: Object) -> str:
    """A file's address differs from one checkout to the next."""
    is_local = str(record.get("_page")).startswith("file:")
    page = {"_page": record["_page"].rpartition("/")[2]} if is_local else {}
    present = {name: cell for name, cell in record.items() if cell not in (None, [])}
    return json.dumps(present | page, ensure_ascii=False, sort_keys=True)


def _describe(missing: list[Object], extra: list[Object]) -> Iterator[str]:
    for wanted in missing:
        nearest = max(extra, key=lambda each: _in_common(wanted, each), default={})
        if _in_common(wanted, nearest) * 2 < len(wanted):
            yield f"missing: {json.dumps(wanted, ensure_ascii=False)}"
            continue
        extra.remove(nearest)
        for column in wanted | nearest:
            if (before := wanted.get(column)) != (now := nearest.get(column)):
                yield f"{wanted.get('_page')}: {column} is {now!r}, not {before!r}"
    for each in extra:
        yield f"not expected: {json.dumps(each, ensure_ascii=False)}"


def _in_common(one: Object, other: Object) -> int:
    return sum(other.get(name) == cell for name, cell in one.items())
