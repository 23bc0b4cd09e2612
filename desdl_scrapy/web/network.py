"""What a browser's tab needs from outside. A crawl provides it, and so does the plain client."""

from typing import Protocol

from desdl_scrapy.page.page import Page
from desdl_scrapy.web.guard import Guard
from desdl_scrapy.web.messages import HttpRequest, HttpResponse
from desdl_scrapy.web.profile import Profile
from desdl_scrapy.web.session import Session


class Network(Protocol):
    session: Session
    guard: Guard
    profile: Profile
    is_recorded: bool  # if so, the browser sends no request by itself
    is_offline: bool  # if so, it opens no WebSocket either

    async def download(self, request: HttpRequest) -> HttpResponse:
        """The response at the end of any redirects, whatever its status."""

    async def fetch(self, request: HttpRequest) -> Page:
        """The same, as a page. A status that is a failure raises `PageError`."""
