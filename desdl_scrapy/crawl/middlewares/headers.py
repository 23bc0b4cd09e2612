"""Gives a request what Scrapy's own middlewares leave out of the site's `Profile`."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler

from desdl_scrapy.crawl.parts import site_of
from desdl_scrapy.web.profile import Profile


def profile_for(crawler: Crawler) -> Profile:
    return Profile(crawler.settings, (url for _, url in site_of(crawler).first_pages))


class HeadersMiddleware:
    def __init__(self, profile: Profile) -> None:
        self._profile = profile

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(profile_for(crawler))

    def process_request(self, request: Request) -> None:
        if not self._profile.sends_referer:
            request.headers.pop("Referer", None)
        if authorization := self._profile.authorization(request.url):
            request.headers.setdefault("Authorization", authorization)
