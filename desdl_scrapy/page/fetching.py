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
            body = _body_of(response, deadline)
    except (requests.RequestException, HTTPError, ValueError) as error:
        raise PageError(f"cannot be fetched ({_first_cause(error)})") from error
    return Page(body, response.url, response.headers.get("Content-Type", ""))


def _body_of(response: requests.Response, deadline: float) -> bytes:
    body = bytearray()
    while chunk := response.raw.read1(MEGABYTE, decode_content=True):
        body += chunk
        if len(body) > MAX_PAGE_BYTES:
            raise PageError(f"is over the limit of {MAX_PAGE_BYTES // MEGABYTE} MB")
        if time.monotonic() > deadline:
            raise PageError(f"took over {FETCH_SECONDS} s to arrive")
    return bytes(body)


def _leave_redirect_unread(response: requests.Response, **options: object) -> None:
    """Its body might have no end."""
    if response.is_redirect:
        response.close()


def _first_cause(error: BaseException) -> BaseException:
    """The outer errors quote it, amid the names of their own objects."""
    return _first_cause(error.__context__) if error.__context__ else error
