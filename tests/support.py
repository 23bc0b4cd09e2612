"""What many tests need: the command, a site on loopback, and outside programs."""

import json
import os
import subprocess
import sys
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
BIN = Path(sys.executable).parent
# Without these a crawl is as slow as good manners ask.
FAST = ("-s", "DOWNLOAD_DELAY=0", "-s", "AUTOTHROTTLE_ENABLED=False")


def require(found, what):
    """Returns what was found. Without it a test skips, but in CI it fails."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")
    return found


def environment(**extra):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("DESDL")}
    return {**inherited, "no_proxy": "127.0.0.1,localhost", **extra}


def run_program(program, *arguments, cwd, env=None, timeout=120):
    return subprocess.run(
        [BIN / program, *map(str, arguments)],
        cwd=cwd,
        env=environment(**(env or {})),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=timeout,
    )


def json_lines(text):
    return [json.loads(line) for line in text.split("\n") if line]


def plain(objects):
    """The objects without the engine's keys."""
    return [{name: cell for name, cell in each.items() if name[:1] != "_"} for each in objects]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the awaited state never came"
        time.sleep(0.02)
    return result


@dataclass
class Received:
    method: str
    target: str
    headers: dict
    body: bytes
    time: float


@dataclass
class Reply:
    body: str | bytes = ""
    status: int = 200
    headers: dict = field(default_factory=dict)


class Site(ThreadingHTTPServer):
    """Serves `pages` on loopback, and keeps its requests in `log`.

    A page is found by path and query, then by path, then as "*". It is text, bytes, a `Reply`,
    or a function from a `Received` to one of those.
    """

    request_queue_size = 128

    def __init__(self, pages):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.pages = pages
        self.log = []
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *details):
        self.shutdown()
        super().__exit__(*details)

    @property
    def targets(self):
        return [request.target for request in self.log]

    def answer(self, request):
        keys = [request.target, request.target.partition("?")[0]]
        if request.target not in ("/robots.txt", "/favicon.ico"):
            self.log.append(request)
            keys.append("*")
        page = next((self.pages[key] for key in keys if key in self.pages), Reply("Gone", 404))
        reply = page(request) if callable(page) else page
        return reply if isinstance(reply, Reply) else Reply(reply)

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError):  # tests kill their clients
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        headers = {name.lower(): value for name, value in self.headers.items()}
        sent = self.rfile.read(int(headers.get("content-length", 0)))
        reply = self.server.answer(Received(self.command, self.path, headers, sent, time.time()))
        is_text = isinstance(reply.body, str)
        body = reply.body.encode() if is_text else reply.body
        content_type = "text/html; charset=utf-8" if is_text else "text/html"
        self.send_response(reply.status)
        defaults = {"Content-Type": content_type, "Content-Length": len(body)}
        for name, value in (defaults | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET  # noqa: N815

    def log_message(self, format, *args):
        pass
