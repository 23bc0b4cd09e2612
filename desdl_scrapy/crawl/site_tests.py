"""A site's own test: its pages are recorded once, and replayed against the expected records."""

import json
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path

from desdl_scrapy.crawl.offline import replay_arguments, replay_settings, run_for_records
from desdl_scrapy.errors import DesdlError, InputError
from desdl_scrapy.page import urls
from desdl_scrapy.runs.recording import INDEX_FILE, Recording
from desdl_scrapy.script.parser import load_script
from desdl_scrapy.tables.repository import read_repository, write_repository
from desdl_scrapy.tables.scheme import Object

RECORDED_FOLDER, EXPECTED_FILE = "recorded", "expected.jsonl"

_DIFFERENCES_SHOWN = 10


def is_recorded(script: Path) -> bool:
    return (script.parent / RECORDED_FOLDER / INDEX_FILE).is_file()


def record_site(
    script: Path, arguments: Mapping[str, str], settings: Mapping[str, str], limit: int | None
) -> str:
    """Crawls the live site, and replaces its recording if all went well. Returns its summary."""
    with tempfile.TemporaryDirectory() as scratch:
        draft = Path(scratch, RECORDED_FOLDER)
        recording = {"DESDL_RECORD": str(draft), "HTTPCACHE_ENABLED": "False"}
        records, summary = _run(script, arguments, {**settings, **recording}, limit)
        shutil.rmtree(script.parent / RECORDED_FOLDER, ignore_errors=True)
        shutil.move(draft, script.parent / RECORDED_FOLDER)
    expect(script, records)
    return summary


def replay_site(script: Path, settings: Mapping[str, str]) -> list[Object]:
    if not is_recorded(script):
        raise InputError("it has no recording", at=script, cure="make one with --record")
    folder = script.parent / RECORDED_FOLDER
    recording = Recording.load(folder)
    arguments = replay_arguments(load_script(script), recording.parameters)
    return _run(script, arguments, replay_settings(folder, settings), recording.limit)[0]


def expect(script: Path, records: list[Object]) -> None:
    """In an order that does not depend on timing, so that the file diffs well."""
    in_order = sorted(records, key=lambda record: str(record.get("_page")))
    write_repository(in_order, script.parent / EXPECTED_FILE)


def differences(script: Path, records: list[Object]) -> list[str]:
    """How the records differ from the expected ones, in any order; column by column if it can."""
    expected = list(read_repository(script.parent / EXPECTED_FILE))
    missing, extra = _surplus(expected, records), _surplus(records, expected)
    if not (missing or extra):
        return []
    counts = f"{len(missing):,} of {len(expected):,} expected records are missing or differ"
    if len(records) != len(expected):
        counts += f", and {len(records):,} were found"
    return [counts, *islice(_describe(missing, extra), _DIFFERENCES_SHOWN)]


def _run(
    script: Path, arguments: Mapping[str, str], settings: Mapping[str, str], limit: int | None
) -> tuple[list[Object], str]:
    with run_for_records(script, arguments, {**settings, "DESDL_LIMIT": limit}) as done:
        if done.exit_code:
            raise DesdlError(done.summary)
        return [_portable(each, script) for each in done.records], done.summary


def _portable(record: Object, script: Path) -> Object:
    """The address of a file beside the script differs from one checkout to the next."""
    folder = urls.resolve(script.resolve().parent.as_uri())
    moved: Object = json.loads(json.dumps(record).replace(f"{folder}/", "file:"))
    return moved


def _canonical(record: Object) -> str:
    """Columns in another order are no difference, and neither is a blank for an absent one."""
    present = {name: cell for name, cell in record.items() if cell not in (None, [])}
    return json.dumps(present, sort_keys=True)


def _surplus(records: list[Object], others: list[Object]) -> list[Object]:
    by_text = {_canonical(each): each for each in records}
    counts = Counter(map(_canonical, records)) - Counter(map(_canonical, others))
    return [by_text[text] for text in counts.elements()]


def _describe(missing: list[Object], extra: list[Object]) -> Iterator[str]:
    unpaired = list(extra)
    for wanted in missing:
        nearest = max(unpaired, key=lambda each: _in_common(wanted, each), default={})
        if _in_common(wanted, nearest) * 2 < len(wanted):
            yield f"missing: {json.dumps(wanted, ensure_ascii=False)}"
            continue
        unpaired.remove(nearest)
        name, first = next(iter(wanted.items()))
        place = f"{wanted.get('_page')}, {name} {first!r}"
        for column in wanted | nearest:
            if (before := wanted.get(column)) != (now := nearest.get(column)):
                yield f"{place}: {column} is {now!r}, not {before!r}"
    for each in unpaired:
        yield f"not expected: {json.dumps(each, ensure_ascii=False)}"


def _in_common(one: Object, other: Object) -> int:
    return sum(other.get(name) == cell for name, cell in one.items())
