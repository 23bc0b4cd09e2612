"""Scrapy's handler of HTTP, made to accept the addresses and headers that a browser accepts."""

from scrapy import Request
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadFailedError
from scrapy.http import Response

from desdl_scrapy.crawl.internals import read_headers_as_a_browser
from desdl_scrapy.crawl.responses import causes_of
from desdl_scrapy.crawl.shortcuts import cache_host_names
from desdl_scrapy.web.addresses import login_of, without_login
from desdl_scrapy.web.messages import HeadersTooLargeError


class HttpHandler(HTTP11DownloadHandler):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        read_headers_as_a_browser(self)
        cache_host_names()

    async def download_request(self, request: Request) -> Response:
        try:
            if login_of(request.url):
                return await self._download_without_login(request)
            return await super().download_request(request)
        except DownloadFailedError as error:
            if any(isinstance(cause, HeadersTooLargeError) for cause in causes_of(error)):
                raise HeadersTooLargeError from None  # which is not worth a retry
            raise

    async def _download_without_login(self, request: Request) -> Response:
        """The login is in a header by now. The page keeps it, so that its links inherit it."""
        sent = request.replace(url=without_login(request.url))
        response = await super().download_request(sent)
        request.meta.update(sent.meta)
        return response.replace(url=request.url)
