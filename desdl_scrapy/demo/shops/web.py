"""The HTTP server and the HTML helpers that the shops share."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from math import ceil
from typing import Any, Generic, TypeVar
from urllib.parse import parse_qsl, urlencode

T = TypeVar("T")

_LONGEST_FORM = 10_000
_BASE_STYLE = "body { margin: 0; font: 16px/1.5 system-ui, sans-serif; color: #1f2430 }"


@dataclass(frozen=True)
class ShopRequest:
    method: str
    path: str
    fields: dict[str, str]  # of the query and the form together
    cookies: list[str]  # as name=value


@dataclass(frozen=True)
class ShopReply:
    body: bytes = b""
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class ListPage(Generic[T]):
    """One page of a long list."""

    items: Sequence[T]
    number: int
    last: int


def list_page(items: Sequence[T], request: ShopRequest, size: int) -> ListPage[T]:
    """The page that the request asks for, or else the first."""
    numbers = range(1, max(1, ceil(len(items) / size)) + 1)
    number = next((each for each in numbers if str(each) == request.fields.get("page")), 1)
    return ListPage(items[(number - 1) * size : number * size], number, len(numbers))


def link(path: str, text: object, **query: object) -> str:
    """Empty fields are left out of the query."""
    fields = urlencode({name: value for name, value in query.items() if value})
    return f'<a href="{escape(f"{path}?{fields}" if fields else path)}">{escape(str(text))}</a>'


def document(
    title: str, style: str, body: str, *, lang: str = "en", charset: str = "utf-8"
) -> ShopReply:
    html = f"""<!DOCTYPE html>
<html lang="{lang}">
<head>
<meta charset="{charset}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(title)}</title>
<link rel="icon" href="data:,">
<style>
{_BASE_STYLE}
{style.strip()}
</style>
</head>
<body>
{body.strip()}
</body>
</html>
"""
    return ShopReply(html.encode(charset))


def missing() -> ShopReply:
    return ShopReply(document("Not found", "", "<h1>There is no such page</h1>").body, 404)


class ShopServer(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, port: int, answer: Callable[[ShopRequest], ShopReply]) -> None:
        super().__init__(("127.0.0.1", port), _ShopHandler)
        self.answer = answer

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # browsers hang up as they please
            super().handle_error(request, client_address)


class _ShopHandler(BaseHTTPRequestHandler):
    server: ShopServer
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        length = self.headers.get("Content-Length", "0")
        if not length.isdecimal() or int(length) > _LONGEST_FORM:
            self.send_error(400)
            return
        path, _, query = self.path.partition("?")
        form = self.rfile.read(int(length)).decode(errors="replace")
        fields = dict(parse_qsl(query) + parse_qsl(form))
        cookies = self.headers.get("Cookie", "").split("; ")
        reply = self.server.answer(ShopRequest(self.command, path, fields, cookies))
        self.send_response(reply.status)
        defaults = {"Content-Type": "text/html", "Content-Length": str(len(reply.body))}
        for name, value in (defaults | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply.body)

    do_POST = do_GET  # noqa: N815

    def log_message(self, format: str, *args: Any) -> None:
        pass
