"""Finds a Chromium, and starts it."""

import os
import shutil
from pathlib import Path

from playwright.async_api import Browser, BrowserType
from scrapy_playwright.provider import PlaywrightBrowserProvider

from desdl_scrapy.errors import PageError

# The shell comes first, since it builds no window for each tab, which is half of a tab's cost.
PROGRAMS = (
    "chromium-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
)
# WebRTC would send datagrams past the proxy that guards the browser's connections. The shell and
# the full browser spell this differently.
CHROMIUM_ARGUMENTS = (
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
)

_HOW_TO_GET_ONE = (
    "install your system's chromium, or run `playwright install chromium`, "
    "or name one in DESDL_CHROMIUM"
)


def find_chromium(browser_type: BrowserType, named: str | None = None) -> str:
    """The one that is named, else one on PATH, else Playwright's own."""
    if named := named or os.getenv("DESDL_CHROMIUM"):
        if found := shutil.which(named):
            return found
        raise PageError(f"there is no browser at {named}", cure=_HOW_TO_GET_ONE)
    if found := next(filter(None, map(shutil.which, PROGRAMS)), None):
        return found
    if Path(browser_type.executable_path).exists():
        return browser_type.executable_path
    raise PageError("this page needs a browser, and none is installed", cure=_HOW_TO_GET_ONE)


class ChromiumProvider(PlaywrightBrowserProvider):  # type: ignore[misc]
    async def launch_browser(self) -> Browser:
        config = self.config
        if config.browser_type_name == "chromium" and not (config.cdp_url or config.connect_url):
            options = config.launch_options
            options["executable_path"] = find_chromium(
                self.browser_type, options.get("executable_path")
            )
            options["args"] = [*options.get("args", ()), *CHROMIUM_ARGUMENTS]
            options.setdefault("handle_sigint", False)  # the run closes it, once its pages are done
        browser: Browser = await super().launch_browser()
        return browser
