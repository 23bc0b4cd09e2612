"""Sends each request through one of the script's own proxies, and rests one that fails."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest, NotConfigured
from scrapy.http import Response

from desdl_scrapy.crawl.middlewares.retries import another_try
from desdl_scrapy.crawl.parts import site_of
from desdl_scrapy.errors import DesdlError

_CHOSEN = "desdl_proxy"  # in a request's meta. Scrapy takes the login out of its own key.
_LOGIN_REFUSED = 407
_PROXY_FAILED = (_LOGIN_REFUSED, 502, 504)


class ProxiesMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._proxies = site_of(crawler).access.proxies

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not site_of(crawler).access.proxies:
            raise NotConfigured
        return cls(crawler)

    def process_request(self, request: Request) -> None:
        if _CHOSEN in request.meta or "proxy" not in request.meta:  # else a user's code has chosen
            request.headers.pop("Proxy-Authorization", None)
            request.meta["proxy"] = request.meta[_CHOSEN] = self._proxies.take()

    def process_response(self, request: Request, response: Response) -> Request | Response:
        if response.status in _PROXY_FAILED and _CHOSEN in request.meta:
            self._proxies.rest(request.meta[_CHOSEN])
            if response.status == _LOGIN_REFUSED:
                return another_try(self._crawler, request, "proxy refused") or response
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if _CHOSEN in request.meta and not isinstance(exception, IgnoreRequest | DesdlError):
            self._proxies.rest(request.meta[_CHOSEN])
