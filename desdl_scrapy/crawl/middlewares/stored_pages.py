"""Answers an invocation whose page is in the queue, so that the site is not asked again."""

from scrapy import Request
from scrapy.http import Response

from desdl_scrapy.crawl.flights import FLIGHT


class StoredPageMiddleware:
    def process_request(self, request: Request) -> Response | None:
        is_stored = FLIGHT in request.meta and request.meta[FLIGHT].invocation.pending.scene
        if is_stored:  # the empty answer is only a stand-in
            request.meta.update(dont_cache=True, dont_retry=True)
        return Response(request.url) if is_stored else None
