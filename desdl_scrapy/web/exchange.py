"""One request and its response on the wire. The client sees to redirects, cookies and the rest."""

import ssl
import time
import urllib.request
from dataclasses import dataclass
from functools import cache
from http import client
from io import BufferedReader
from typing import Any
from urllib.error import URLError

from desdl_scrapy.errors import PageError
from desdl_scrapy.page.page import MAX_PAGE_BYTES
from desdl_scrapy.page.urls import scheme_of
from desdl_scrapy.web.certificates import provide_authorities
from desdl_scrapy.web.compression import TooLargeError
from desdl_scrapy.web.messages import (
    HEADER_NAME,
    MAX_HEADER_BYTES,
    HeadersTooLargeError,
    HttpRequest,
    read_headers,
)
from desdl_scrapy.web.redirects import is_redirect

_PIECE_BYTES = 1024 * 1024


@dataclass(frozen=True)
class RawResponse:
    status: int
    header_lines: list[tuple[bytes, bytes]]
    body: bytes


def exchange(
    request: HttpRequest, proxy: str | None, deadline: float, *, verifies: bool
) -> RawResponse:
    """Blocks until the response has arrived, and raises `TimeoutError` past the deadline."""
    opener = urllib.request.OpenerDirector()
    opener.add_handler(
        urllib.request.ProxyHandler({scheme_of(request.url): proxy} if proxy else {})
    )
    opener.add_handler(_Handler(verifies))
    sent = urllib.request.Request(
        request.url, request.body or None, dict(request.headers), method=request.method
    )
    try:
        with opener.open(sent, timeout=max(deadline - time.monotonic(), 0.001)) as answer:
            lines = [(_bytes(name), _bytes(value)) for name, value in answer.headers.raw_items()]
            # A redirect's body is of no use, and might have no end.
            is_read = not is_redirect(answer.status, read_headers(lines))
            return RawResponse(answer.status, lines, _body_of(answer, deadline) if is_read else b"")
    except (OSError, ValueError, client.HTTPException) as error:
        cause = error.reason if isinstance(error, URLError) else error
        if isinstance(cause, TimeoutError):
            raise cause from None
        raise PageError(f"cannot be fetched ({_describe(cause)})") from error


def _body_of(answer: client.HTTPResponse, deadline: float) -> bytes:
    body = bytearray()
    while piece := answer.read1(_PIECE_BYTES):
        body += piece
        if len(body) > MAX_PAGE_BYTES:
            raise TooLargeError
        if time.monotonic() > deadline:  # a stream may have no end
            raise TimeoutError
    if answer.length:
        raise client.IncompleteRead(b"", answer.length)
    return bytes(body)


def _bytes(header: str) -> bytes:
    return header.encode("latin-1")


def _describe(cause: object) -> str:
    if isinstance(cause, ssl.SSLCertVerificationError):
        return "its certificate cannot be verified"
    if isinstance(cause, client.IncompleteRead):
        return "the connection broke before it had all arrived"
    return getattr(cause, "strerror", None) or str(cause)


class _HeaderLines:
    """Skips a malformed header, as a browser does. Python would lose every header after it."""

    def __init__(self, stream: BufferedReader) -> None:
        self.close = stream.close
        self._stream = stream
        self._bytes = 0

    def readline(self, limit: int) -> bytes:
        while line := self._stream.readline(limit):
            self._bytes += len(line)
            if self._bytes > MAX_HEADER_BYTES:
                raise HeadersTooLargeError
            is_header = HEADER_NAME.fullmatch(line.partition(b":")[0])
            if is_header or line.startswith((b"HTTP/", b"\r", b"\n", b" ", b"\t")):
                break
        return line


class _LenientResponse(client.HTTPResponse):
    def begin(self) -> None:
        stream = self.fp
        self.fp = _HeaderLines(stream)  # type: ignore[assignment]
        try:
            super().begin()
        finally:
            self.fp = stream


class _PlainConnection(client.HTTPConnection):
    response_class = _LenientResponse


class _SecureConnection(client.HTTPSConnection):
    response_class = _LenientResponse


class _Handler(urllib.request.AbstractHTTPHandler):
    def __init__(self, verifies: bool) -> None:
        super().__init__()
        self._verifies = verifies

    def http_open(self, request: urllib.request.Request) -> Any:
        return self.do_open(_PlainConnection, request)

    def https_open(self, request: urllib.request.Request) -> Any:
        return self.do_open(_SecureConnection, request, context=_tls_context(self._verifies))

    http_request = https_request = urllib.request.AbstractHTTPHandler.do_request_


@cache
def _tls_context(verifies: bool) -> ssl.SSLContext:
    provide_authorities()
    context = ssl.create_default_context()
    if not verifies:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context
