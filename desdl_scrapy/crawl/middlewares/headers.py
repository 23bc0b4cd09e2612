"""Gives a request what Scrapy's own middlewares leave out of the site's `Profile`."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler

from desdl_scrapy.crawl.parts import site_of
from desdl_scrapy.crawl.responses import OWN_HEADERS
from desdl_scrapy.web.profile import Profile


def profile_for(crawler: Crawler) -> Profile:
    site = site_of(crawler)
    return Profile(crawler.settings, site.first_urls, site.access)


class HeadersMiddleware:
    def __init__(self, profile: Profile) -> None:
        self._profile = profile

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(profile_for(crawler))

    def process_request(self, request: Request) -> None:
        if not self._profile.sends_referer:
            request.headers.pop("Referer", None)
        if headers := self._profile.site_headers(request.url):
            request.meta[OWN_HEADERS] = list({*request.meta.get(OWN_HEADERS, ()), *headers})
            for name, value in headers.items():
                request.headers.setdefault(name, value)
        if authorization := self._profile.authorization(request.url):
            request.headers.setdefault("Authorization", authorization)
