"""Asks whether a page has changed since it was last read."""

from scrapy import Request

from desdl_scrapy.crawl.flights import FLIGHT

NOT_MODIFIED = 304


class UnchangedMiddleware:
    def process_request(self, request: Request) -> None:
        if FLIGHT not in request.meta or (unchanged := request.meta[FLIGHT].unchanged) is None:
            return
        if request.meta.get("redirect_urls"):  # another address may have the same ETag by chance
            request.meta[FLIGHT].unchanged = None
            for name in unchanged.conditions:
                request.headers.pop(name, None)
        else:
            for name, value in unchanged.conditions.items():
                request.headers[name] = value.encode("latin-1")
            request.meta["dont_cache"] = True  # or a later run would be given the empty answer
