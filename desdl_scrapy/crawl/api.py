"""`desdl_scrapy.run`: a site's run, from any Python program."""

import json
import os
import sys
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from desdl_scrapy.crawl.child_run import ChildRun
from desdl_scrapy.errors import DesdlError, InputError

_POLL_SECONDS = 0.2  # on Windows, Ctrl-C is heard only between two waits


@dataclass(frozen=True)
class RunResult:
    """`ok` means that the run is published and that nothing failed."""

    ok: bool
    run: int | None  # its number; None if nothing is stored
    state: str
    pages: int
    records: int
    failed: int
    summary: str = field(repr=False)


def run(
    site: str | os.PathLike[str],
    arguments: Mapping[str, object] | None = None,
    settings: Mapping[str, Any] | None = None,
    *,
    db: str | os.PathLike[str] | None = None,
    limit: int | None = None,
    resume: bool = False,
) -> RunResult:
    """Does what `desdl run` does, and returns when the run has ended.

    The crawl has a process of its own, so this works any number of times, in any thread, and
    inside a running event loop. Raises DesdlError if the run cannot start.
    """
    flags = {"DESDL_DB": db, "DESDL_LIMIT": limit, "DESDL_RESUME": resume}
    given = {**(settings or {}), **{name: value for name, value in flags.items() if value}}
    overrides = {name: _plain(name, value) for name, value in given.items()}
    texts = {name: str(value) for name, value in (arguments or {}).items() if value is not None}
    with tempfile.TemporaryDirectory() as scratch:
        answer = Path(scratch, "result.json")
        child = ChildRun([os.fspath(site), texts, overrides, [], [], str(answer)], _show)
        _wait_for(child)
        if not answer.exists():
            cause = f"the run's process ended early, with status {child.process.returncode}"
            raise DesdlError(cause, cure="see its log; resume=True goes on with the run")
        result = json.loads(answer.read_text())
    if "error" in result:
        is_bad_input = child.process.returncode == InputError.exit_code
        raise (InputError if is_bad_input else DesdlError)(result["error"])
    return RunResult(**result)


def _plain(name: str, value: object) -> object:
    try:
        return json.loads(json.dumps(value, default=os.fspath))
    except (TypeError, ValueError) as error:
        cause = f"the setting {name} cannot be passed to the run's process"
        cure = "use text, numbers, lists and dicts, and name a class by its dotted path"
        raise InputError(cause, cure=cure) from error


def _show(line: str) -> None:
    print(line, end="", file=sys.stderr)  # a notebook shows this, but not a child's own stream


def _wait_for(child: ChildRun) -> None:
    """An interrupt stops the run as Ctrl-C does, and a second one ends it at once."""
    try:
        while child.is_running:
            child.wait(_POLL_SECONDS)
    except BaseException:
        child.process.terminate()
        try:
            child.process.wait()
        finally:
            child.process.kill()
        raise
