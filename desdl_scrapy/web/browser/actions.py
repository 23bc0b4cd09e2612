"""The single things that are done to an open page."""

from contextlib import suppress
from dataclasses import asdict
from importlib.resources import files

from playwright import async_api
from playwright.async_api import ElementHandle, Error, Request, Route

from desdl_scrapy.errors import PageError
from desdl_scrapy.page.locators import Locator
from desdl_scrapy.page.page import MAX_PAGE_BYTES, Page
from desdl_scrapy.script.targets import Entry

PAGE_SCRIPT = files(__package__).joinpath("page_script.js").read_text(encoding="utf-8")
NEVER_READ = ("image", "media", "font")
REAL_CLICK_MILLISECONDS = 2000


async def answer_with(route: Route, document: Page, headers: dict[str, str]) -> None:
    """The browser shows the body that was fetched. Its address is not asked for again."""
    body, charset = document.body, document.charset
    if isinstance(body, str):
        body, charset = body.encode(), "utf-8"
    await route.fulfill(body=body, headers=headers, content_type=f"text/html; charset={charset}")


async def fill(page: async_api.Page, entry: Entry) -> None:
    if not await page.evaluate("entry => __desdl.fill(entry)", asdict(entry)):
        raise PageError(f"the browser has no control {entry.control.css}")


async def find(page: async_api.Page, locator: Locator) -> ElementHandle:
    found = await page.evaluate_handle("it => __desdl.find(it)", asdict(locator))
    if (element := found.as_element()) is None:
        raise PageError(f"the browser has no element {locator.css} to click")
    return element


async def activate(element: ElementHandle, tag: str) -> None:
    await element.evaluate("it => __desdl.touch(it)")
    if tag == "form":
        await element.evaluate("form => HTMLFormElement.prototype.requestSubmit.call(form)")
        return
    if await element.is_visible():
        # A real click gives trusted events, but cannot reach an element under a banner.
        with suppress(async_api.TimeoutError):
            await element.click(trial=True, timeout=REAL_CLICK_MILLISECONDS)
            await element.click(force=True, no_wait_after=True)
            return
    await element.dispatch_event("click")


async def snapshot_of(page: async_api.Page, url: str) -> Page:
    text = await page.evaluate("window.__desdl?.withShadowRoots()") or await page.content()
    if len(text) > MAX_PAGE_BYTES:
        raise PageError("the rendered page is over the size limit")
    charset = await page.evaluate("document.characterSet")
    return Page(text, url, f"text/html; charset={charset}")


def is_for_a_page(request: Request) -> bool:
    """Whether it would replace a window's page, and not load a part or a frame of it."""
    with suppress(Error):  # a new window's first request has no frame yet
        if request.frame.parent_frame is not None:
            return False
    return request.is_navigation_request()
