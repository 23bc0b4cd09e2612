"""Where an INVOKE leads: a request that plain HTTP can make, or a click that needs a browser."""

from dataclasses import dataclass

from desdl_scrapy.digests import digest
from desdl_scrapy.page.locators import Locator
from desdl_scrapy.page.urls import scheme_of, without_fragment


@dataclass(frozen=True, slots=True)
class Fetch:
    url: str
    method: str = "GET"
    body: bytes = b""
    content_type: str | None = None
    is_form: bool = False
    headers: tuple[tuple[str, str], ...] = ()  # the script's own, which stay within its origin

    @property
    def identity(self) -> str:
        url = without_fragment(self.url)
        if self.headers:
            return digest(self.method, url, self.body.hex(), self.headers)
        return url if self.method == "GET" else digest(self.method, url, self.body.hex())


@dataclass(frozen=True)
class Entry:
    """What a FORMPARAM does to one control."""

    control: Locator
    value: str | None
    checked: bool | None
    selected: tuple[int, ...] | None


@dataclass(frozen=True)
class Gesture:
    """Filling some controls, and then clicking an element, submitting a form, or scrolling."""

    element: Locator
    entries: tuple[Entry, ...]
    scrolls: bool = False


@dataclass(frozen=True)
class Click:
    url: str  # of the page that is clicked on
    gesture: Gesture
    identity: str
    # Tells this element from its look-alikes even after the page has grown or been redrawn.
    surroundings: str


Target = Fetch | Click


def source_headers(page_url: str, target: Target) -> dict[str, str]:
    """What a browser tells of the page that it leaves. Guards against forgery look for `Origin`."""
    source = without_fragment(page_url)
    scheme = scheme_of(source)
    if scheme == "file" or (scheme, scheme_of(target.url)) == ("https", "http"):
        return {}
    authority, slash, path = source.partition("://")[2].partition("/")
    origin = f"{scheme}://{authority.rpartition('@')[2]}"
    if isinstance(target, Fetch) and target.method != "GET":
        return {"referer": origin + slash + path, "origin": origin}
    return {"referer": origin + slash + path}
