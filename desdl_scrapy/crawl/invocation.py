"""What a DESDLet is given."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from desdl_scrapy.page.page import Page

if TYPE_CHECKING:
    from parsel import Selector


@dataclass
class Invocation:
    """An INVOKE that is about to be made. A DESDLet may change its first three fields."""

    variables: dict[str, Any]
    service: str | None  # None for an INVOKE that only calls DESDLets
    url: str | None  # None for that too, and for a click in a browser
    parameters: Mapping[str, str]
    _page: Page

    @property
    def page_url(self) -> str:
        """The address of the invoking page."""
        return self._page.url

    @property
    def selector(self) -> "Selector":
        """The invoking page."""
        return self._page.selector


# Returning False vetoes the invocation. A class has one instance a run, which is called.
Desdlet = Callable[[Invocation], bool | Awaitable[bool | None] | None]
