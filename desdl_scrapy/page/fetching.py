"""One page from the web, outside a crawl."""

import time

import requests
from urllib3.exceptions import HTTPError

from desdl_scrapy.agent import USER_AGENT
from desdl_scrapy.errors import PageError
from desdl_scrapy.files import MEGABYTE
from desdl_scrapy.page import urls
from desdl_scrapy.page.page import MAX_PAGE_BYTES, Page

FETCH_SECONDS = 60


def fetch_page(url: str) -> Page:
    deadline = time.monotonic() + FETCH_SECONDS
    try:
        with requests.get(
            urls.resolve(url) or url,
            headers={"User-Agent": USER_AGENT},
            hooks={"response": _leave_redirect_unread},
            stream=True,
            timeout=FETCH_SECONDS,
        ) as response:
            if not response.ok:
                raise PageError(f"cannot be fetched (HTTP {response.status_code})")
            body = body_of(response, deadline)
    except (OSError, HTTPError, ValueError) as error:
        raise PageError(f"cannot be fetched ({reason_of(error)})") from error
    return Page(body, response.url, response.headers.get("Content-Type", ""))


def body_of(response: requests.Response, deadline: float) -> bytes:
    body = bytearray()
    while chunk := response.raw.read1(MEGABYTE, decode_content=True):
        body += chunk
        if len(body) > MAX_PAGE_BYTES:
            raise PageError(f"the page is over the limit of {MAX_PAGE_BYTES // MEGABYTE} MB")
        if time.monotonic() > deadline:  # a stream may have no end
            raise TimeoutError("it takes too long to arrive")
    return bytes(body)


def _leave_redirect_unread(response: requests.Response, **options: object) -> None:
    """Its body might have no end."""
    if response.is_redirect:
        response.close()


def reason_of(error: BaseException) -> str:
    """The system's own words, which requests wraps in three layers of its own."""
    while deeper := error.__cause__ or error.__context__:
        error = deeper
    return getattr(error, "strerror", None) or str(error)
