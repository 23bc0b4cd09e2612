"""Checks where each request goes, and each hop of a redirect, by the rules of `web.guard`."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.utils.defer import maybe_deferred_to_future

from desdl_scrapy.crawl.parts import site_of
from desdl_scrapy.crawl.responses import headers_of
from desdl_scrapy.web.guard import Guard, PrivateAddresses


def guard_for(crawler: Crawler) -> Guard:
    site, settings = site_of(crawler), crawler.settings
    allowed = settings.getbool("DESDL_ALLOW_PRIVATE_ADDRESSES") or settings["DESDL_REPLAY"]
    return Guard(site.secrets, PrivateAddresses(site.first_urls, _resolve, allowed=bool(allowed)))


class GuardMiddleware:
    def __init__(self, guard: Guard) -> None:
        self._guard = guard

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(guard_for(crawler))

    async def process_request(self, request: Request) -> None:
        carried = []
        if self._guard.secrets:
            if not self._guard.may_tell(request.url, headers_of(request).get("referer", "")):
                request.headers.pop("Referer", None)
            headers = headers_of(request)
            headers.pop("cookie", None)  # the jar sends a cookie only where its site said
            carried = [request.body.decode("latin-1"), str(request.cookies), *headers.values()]
        await self._guard.check(request.url, *carried)


async def _resolve(host: str) -> str | None:
    """By Scrapy's caching resolver, so that the address checked is the one connected to."""
    from twisted.internet import reactor

    try:
        address: str = await maybe_deferred_to_future(reactor.resolve(host))  # type: ignore[arg-type]
    except (OSError, ValueError):
        return None  # the download reports it, or a proxy knows better
    return address
