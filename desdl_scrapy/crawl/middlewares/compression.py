"""Decompresses a response. Scrapy's own middleware would pass on half a page as a whole one."""

import sys
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response, TextResponse
from scrapy.responsetypes import responsetypes

from desdl_scrapy.crawl.middlewares.retries import another_try
from desdl_scrapy.web.compression import ACCEPT_ENCODING, DamagedBodyError, decompress


class CompressionMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._max_bytes = crawler.settings.getint("DOWNLOAD_MAXSIZE")
        self._fails_on_loss = crawler.settings.getbool("DOWNLOAD_FAIL_ON_DATALOSS")

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not crawler.settings.getbool("COMPRESSION_ENABLED"):
            raise NotConfigured
        return cls(crawler)

    def process_request(self, request: Request) -> None:
        request.headers.setdefault("Accept-Encoding", ACCEPT_ENCODING)

    def process_response(self, request: Request, response: Response) -> Request | Response:
        if not (encodings := b",".join(response.headers.getlist("Content-Encoding"))):
            return response
        max_bytes = request.meta.get("download_maxsize", self._max_bytes) or sys.maxsize - 1
        may_be_cut = not request.meta.get("download_fail_on_dataloss", self._fails_on_loss)
        try:
            body = decompress(
                response.body, encodings.decode("latin-1"), max_bytes, may_be_cut=may_be_cut
            )
        except DamagedBodyError:
            if not 200 <= response.status < 300:
                return response  # its status says all that matters
            if retry := another_try(self._crawler, request, "damaged body"):
                return retry
            raise
        self._crawler.stats.inc_value("httpcompression/response_count")
        self._crawler.stats.inc_value("httpcompression/response_bytes", len(body))
        headers = response.headers.copy()
        del headers["Content-Encoding"]
        kind = responsetypes.from_args(headers=headers, url=response.url, body=body)
        guess_again = {"encoding": None} if issubclass(kind, TextResponse) else {}
        return response.replace(cls=kind, headers=headers, body=body, **guess_again)
