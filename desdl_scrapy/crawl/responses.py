"""Scrapy's responses as pages, and its failures in plain words."""

import mimetypes
from collections.abc import Iterator
from weakref import WeakKeyDictionary

from OpenSSL import SSL
from scrapy import Request, exceptions
from scrapy.http import Response
from scrapy.settings import BaseSettings
from service_identity import CertificateError, VerificationError

from desdl_scrapy.errors import DesdlError
from desdl_scrapy.page.page import Page
from desdl_scrapy.web.compression import TooLargeError
from desdl_scrapy.web.messages import HttpResponse, name_status, read_headers

# In a request's meta: it is for a page's script or data, or for robots.txt.
NOT_A_PAGE = "desdl_not_a_page"
# In a request's meta: the names of the headers that no other origin is sent.
OWN_HEADERS = "desdl_own_headers"
# The downloader's slot for the scripts and data of rendered pages, when those are archived.
PARTS_SLOT = "desdl parts"

_pages: WeakKeyDictionary[Response, Page] = WeakKeyDictionary()

_UNVERIFIED = "its certificate cannot be verified"
_CAUSES: dict[type[BaseException], str] = {
    CertificateError: _UNVERIFIED,
    VerificationError: _UNVERIFIED,
    exceptions.CannotResolveHostError: "its host cannot be found",
    exceptions.DownloadConnectionRefusedError: "its host refused the connection",
    exceptions.DownloadTimeoutError: "it did not arrive in time (DOWNLOAD_TIMEOUT)",
    exceptions.DownloadCancelledError: str(TooLargeError()),
    exceptions.ResponseDataLossError: "the connection broke before it had all arrived",
}


class ForbiddenByRobotsError(exceptions.IgnoreRequest):
    def __init__(self) -> None:
        super().__init__("Forbidden by robots.txt")


class PastLimitError(exceptions.IgnoreRequest):
    """A page is missing from the archive of a run that had a limit."""


def page_of(response: Response) -> Page:
    """The same page for every component that asks, so that it is parsed once."""
    if response not in _pages:
        content_type = (response.headers.get("Content-Type") or b"").decode("latin-1")
        if response.url.startswith("file:"):
            content_type = mimetypes.guess_type(response.url)[0] or ""
        page = _pages[response] = Page(response.body, response.url, content_type)
        page.headers = headers_of(response)
    return _pages[response]


def headers_of(message: Request | Response) -> dict[str, str]:
    """By lower-case name."""
    lines = dict.items(message.headers)  # Scrapy's own `items` respells each name to look it up
    return read_headers((name, each) for name, values in lines for each in values)


def message_of(response: Response) -> HttpResponse:
    page = page_of(response)
    return HttpResponse(response.status, page.headers, page)


def is_readable(status: int, settings: BaseSettings) -> bool:
    return (
        200 <= status < 300
        or settings.getbool("HTTPERROR_ALLOW_ALL")
        or status in map(int, settings.getlist("HTTPERROR_ALLOWED_CODES"))
    )


def describe_status(response: Response) -> str:
    status = name_status(response.status)
    if location := response.headers.get("Location"):
        return f"{status}: it may not lead to {location.decode('latin-1')[:200]}"
    return status


def describe_error(error: BaseException) -> str:
    """By the kinds of the error and its causes. Their messages quote what a site chose to say."""
    if isinstance(error, DesdlError):
        return str(error)
    for cause in causes_of(error):
        if isinstance(cause, SSL.Error):  # OpenSSL has one kind, and fixed words for its reasons
            is_unverified = "certificate verify failed" in str(cause)
            return _UNVERIFIED if is_unverified else f"no secure connection can be made ({cause})"
        for kind, words in _CAUSES.items():
            if isinstance(cause, kind):
                return words
    return f"{type(error).__name__}: {error}"


def causes_of(error: BaseException) -> Iterator[BaseException]:
    """The error, and then all that Scrapy and Twisted have wrapped in it."""
    yield error
    for failure in getattr(error, "reasons", ()):
        yield from causes_of(failure.value)
    if error.__cause__:
        yield from causes_of(error.__cause__)


def is_forbidden_by_robots(error: BaseException) -> bool:
    return isinstance(error, ForbiddenByRobotsError)
