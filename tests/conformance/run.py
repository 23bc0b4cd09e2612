#!/usr/bin/env python3
"""Black-box conformance suite for DESDL (see docs/language.md). Standard library only.

Each case gets its own server on 127.0.0.1 and its own empty directory, and runs there as

    desdl run site.desdl -a base=ORIGIN -O out.jsonl \\
        -s DOWNLOAD_DELAY=0 -s AUTOTHROTTLE_ENABLED=False

It passes when the exit code, the records and the case's own checks agree. Keys that start with
"_" are ignored, and so is the order of records unless the case says otherwise. The product exits
with 0 when all went well, 1 when some pages or records failed, 2 for an invalid script or usage.
To write a case, see kit.py.
"""

from __future__ import annotations

import argparse
import json
import os
import runpy
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from kit import BASE, SCRIPT_FILE, WORKDIR, Case, Outcome, Record, Request, Response, page

PARALLEL_CASES = 2
TIMEOUT_SECONDS = 120
OUTPUT_FILE = "out.jsonl"
UNLOGGED_PATHS = ("/robots.txt", "/favicon.ico")
RECORDS_SHOWN = 4


class RunError(Exception):
    """The run left nothing to compare."""


class Site(ThreadingHTTPServer):
    """Serves one case on a free loopback port and logs the requests."""

    request_queue_size = 128

    def __init__(self, case: Case, workdir: Path) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.case = case
        self.workdir = workdir
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.log: list[Request] = []
        self._lock = threading.Lock()

    def expand(self, text: str) -> str:
        return text.replace(BASE, self.origin).replace(WORKDIR, self.workdir.as_uri())

    def answer(self, method: str, target: str, headers: dict[str, str], body: bytes) -> Response:
        with self._lock:
            request = Request(method, target, headers, body, tuple(self.log), time.monotonic())
            if request.path in UNLOGGED_PATHS:
                keys = [request.path]
            else:
                keys = [request.target, request.path, "*"]
                self.log.append(request)
        routes = self.case.routes
        route = next((routes[key] for key in keys if key in routes), page("Not found", status=404))
        reply = route(request) if callable(route) else route
        response = page(reply) if isinstance(reply, str) else reply
        time.sleep(response.delay)
        request.answered = time.monotonic()
        return response

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exc_info()[1], ConnectionError):  # clients may hang up
            super().handle_error(request, client_address)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Site

    def do_GET(self) -> None:
        headers = {name.lower(): value for name, value in self.headers.items()}
        received = self.rfile.read(int(headers.get("content-length", 0)))
        response = self.server.answer(self.command, self.path, headers, received)
        body = self.server.expand(response.body.decode("latin-1")).encode("latin-1")
        self.send_response(response.status)
        self.send_header("Content-Type", response.content_type)
        self.send_header("Content-Length", str(len(body)))
        for name, value in response.headers:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_PUT = do_GET  # noqa: N815

    def log_message(self, format: str, *args: Any) -> None:
        """Says nothing; requests are in Site.log."""


@contextmanager
def serve(case: Case) -> Iterator[Site]:
    """Writes the case's files to a new directory and starts its server."""
    with tempfile.TemporaryDirectory(prefix="desdl-case-", ignore_cleanup_errors=True) as name:
        workdir = Path(name)
        for filename, text in {SCRIPT_FILE: case.script, **case.files}.items():
            (workdir / filename).write_text(text, encoding="utf-8")
        with Site(case, workdir) as site:
            threading.Thread(target=site.serve_forever, args=(0.05,), daemon=True).start()
            try:
                yield site
            finally:
                site.shutdown()


def command_line(desdl: Sequence[str], site: Site) -> list[str]:
    return [
        *desdl,
        *("run", SCRIPT_FILE, "-a", f"base={site.origin}", "-O", OUTPUT_FILE),
        *("-s", "DOWNLOAD_DELAY=0", "-s", "AUTOTHROTTLE_ENABLED=False"),
        *map(site.expand, site.case.args),
    ]


def run_product(desdl: Sequence[str], site: Site, stop: threading.Event) -> Outcome:
    # Files, not pipes: a browser that outlives the product would hold a pipe open.
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        process = subprocess.Popen(
            command_line(desdl, site),
            cwd=site.workdir,
            env={**os.environ, "no_proxy": "127.0.0.1", **site.case.env},
            stdin=subprocess.DEVNULL,
            stdout=out,
            stderr=err,
            start_new_session=True,
        )
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while (exit_code := process.poll()) is None:
            if stop.wait(0.05) or time.monotonic() > deadline:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()
                raise RunError(
                    f"expected an end within {TIMEOUT_SECONDS} s, "
                    f"got none after {len(site.log)} requests"
                )
        out.seek(0)
        err.seek(0)
        stdout, stderr = (stream.read().decode(errors="replace") for stream in (out, err))
    records = read_records(site.workdir / OUTPUT_FILE)
    return Outcome(
        site.case.script, exit_code, stdout, stderr, records, tuple(site.log), site.workdir
    )


def read_records(path: Path) -> list[Record]:
    records: list[Record] = []
    for line in path.read_bytes().splitlines() if path.exists() else []:
        try:
            record = json.loads(line)
        except ValueError:
            record = None
        if not isinstance(record, dict):
            raise RunError(f"expected a JSON object on each line, got {line[:100]!r}")
        records.append(record)
    return records


def without(records: Sequence[Record], others: Sequence[Record]) -> list[Record]:
    """The multiset difference."""
    left = list(records)
    for record in others:
        with suppress(ValueError):
            left.remove(record)
    return left


def brief(records: Sequence[Record]) -> str:
    shown, hidden = records[:RECORDS_SHOWN], records[RECORDS_SHOWN:]
    return json.dumps(shown, ensure_ascii=False) + (f" and {len(hidden)} more" if hidden else "")


def compare(expected: Sequence[Record], actual: Sequence[Record], ordered: bool) -> str | None:
    missing, extra = without(expected, actual), without(actual, expected)
    if missing or extra:
        agreeing = len(expected) - len(missing)
        rest = f" (besides {agreeing} in common)" if agreeing else ""
        return f"expected {brief(missing)}, got {brief(extra)}{rest}"
    if ordered:
        for number, (wanted, found) in enumerate(zip(expected, actual, strict=True), 1):
            if wanted != found:
                return f"expected {brief([wanted])} as record {number}, got {brief([found])}"
    return None


def judge(site: Site, outcome: Outcome) -> Iterator[str | None]:
    case = site.case
    if outcome.exit_code != case.exit_code:
        last_line = outcome.stderr.strip().rpartition("\n")[2][:200]
        yield f"expected exit code {case.exit_code}, got {outcome.exit_code} ({last_line!r})"
    expected = json.loads(site.expand(json.dumps(case.records)))
    actual = [
        {key: value for key, value in record.items() if not key.startswith("_")}
        for record in outcome.records
    ]
    yield compare(expected, actual, case.ordered)
    for check in case.checks:
        yield check(outcome)


def run_case(desdl: Sequence[str], case: Case, stop: threading.Event) -> list[str]:
    """Returns what went wrong; nothing when the case passes."""
    with serve(case) as site:
        try:
            outcome = run_product(desdl, site, stop)
        except RunError as error:
            return [str(error)]
        return [problem for problem in judge(site, outcome) if problem]


def run_cases(desdl: Sequence[str], cases: Mapping[str, Case]) -> int:
    """Prints a line for each case that fails, and returns their number."""
    failed = 0
    stop = threading.Event()
    pool = ThreadPoolExecutor(PARALLEL_CASES)
    try:
        results = pool.map(lambda case: run_case(desdl, case, stop), cases.values())
        for label, problems in zip(cases, results, strict=True):
            if problems:
                failed += 1
                print(f"FAIL {label}: {'; '.join(problems)}", flush=True)
    finally:
        stop.set()  # an interrupted run leaves no product behind
        pool.shutdown(cancel_futures=True)
    return failed


def serve_until_interrupted(case: Case) -> None:
    with serve(case) as site, suppress(KeyboardInterrupt):
        env = [f"{name}={shlex.quote(value)}" for name, value in case.env.items()]
        command = " ".join([*env, shlex.join(command_line(["desdl"], site))])
        print(case.script, flush=True)
        print(
            f"{case.about}\nServing {site.origin} until Ctrl-C. To run the script:\n"
            f"  cd {shlex.quote(str(site.workdir))} && {command}",
            file=sys.stderr,
        )
        threading.Event().wait()


def load_cases(directory: Path) -> dict[str, Case]:
    """Every case in the directory's modules, by "group/name"."""
    cases: dict[str, Case] = {}
    for path in sorted(directory.glob("[!_]*.py")):
        for case in runpy.run_path(str(path))["CASES"]:
            label = f"{path.stem}/{case.name}"
            if label in cases:
                raise ValueError(f"two cases are named {label}")
            cases[label] = case
    return cases


def matches(label: str, word: str) -> bool:
    return word in (label, *label.split("/"))


def split_command(command: str) -> list[str]:
    """Splits the command and anchors its relative paths, as the product runs elsewhere."""
    return [
        str(Path(word).absolute()) if os.sep in word and Path(word).exists() else word
        for word in shlex.split(command)
    ]


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--desdl", default="desdl", metavar="COMMAND", help="the product")
    parser.add_argument(
        "--cases",
        type=Path,
        default=Path(__file__).parent / "cases",
        metavar="DIR",
        help="the directory of case modules",
    )
    parser.add_argument("--serve", metavar="NAME", help="serve one case and print its script")
    parser.add_argument("only", nargs="*", metavar="GROUP_OR_NAME", help="default: every case")
    options = parser.parse_args()

    cases = load_cases(options.cases)
    if not cases:
        parser.error(f"no cases in {options.cases}")
    words = [options.serve] if options.serve else options.only
    for word in words:
        if not any(matches(label, word) for label in cases):
            parser.error(f"no group or case is named {word}")
    if words:
        cases = {
            label: case
            for label, case in cases.items()
            if any(matches(label, word) for word in words)
        }

    if options.serve:
        if len(cases) > 1:
            parser.error(f"--serve takes one case: {', '.join(cases)}")
        serve_until_interrupted(*cases.values())
        return 0

    desdl = split_command(options.desdl)
    if not desdl or not shutil.which(desdl[0]):
        parser.error(f"cannot run {options.desdl!r}; name the product with --desdl")
    failed = run_cases(desdl, cases)
    print(f"{len(cases) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
