"""The real `desdl ui`, and what a person does in it."""

import re
import signal
import subprocess
from contextlib import contextmanager
from urllib.parse import urljoin

import requests
from playwright.sync_api import expect

from tests.support import BIN, environment

LAPTOP = {"width": 1366, "height": 768}
WINDOW = {"viewport": LAPTOP, "reduced_motion": "reduce"}
PATIENCE = 60_000

expect.set_options(timeout=PATIENCE)


@contextmanager
def interface(folder, *options, **variables):
    """Gives its address. The project's crawls do not wait between pages."""
    (folder / "scrapy.cfg").write_text("[settings]\ndefault = quick\n")
    (folder / "quick.py").write_text("AUTOTHROTTLE_ENABLED = False\nDOWNLOAD_DELAY = 0\n")
    command = [BIN / "desdl", "ui", "--port", "0", *options]
    with subprocess.Popen(
        command, cwd=folder, env=environment(**variables), stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            yield re.search(r"http://\S+(?=/)", process.stderr.readline())[0]
        finally:
            process.send_signal(signal.SIGINT)
            said = process.communicate(timeout=60)[1]
        assert (process.returncode, said) == (0, "")


class Api(requests.Session):
    """Asks as the interface's own script does."""

    def __init__(self, url):
        super().__init__()
        self.base = f"{url}/api/"
        self.trust_env = False
        self.headers["X-Desdl-UI"] = "1"

    def request(self, method, url, **options):
        return super().request(method, urljoin(self.base, url), timeout=60, **options)


class Person:
    def __init__(self, page, url):
        self.url = url
        self.page = page
        self.page.set_default_timeout(PATIENCE)
        self.screen = self.page.locator(".screen:not([hidden])")
        self.source = self.screen.frame_locator("iframe")
        self.dialog = self.page.locator("dialog")

    def open(self, screen):
        self.page.goto(f"{self.url}/#{screen}")

    def press(self, name, within=None):
        (within or self.page).get_by_role("button", name=name, exact=True).last.click()

    def choose(self, name):
        self.page.get_by_role("menu").locator("button", has_text=name).first.click()

    def enter_address(self, url):
        self.screen.locator(".address").fill(url)
        self.page.keyboard.press("Enter")

    def open_files(self, *paths):
        tabs = self.screen.locator(".page-tab")
        before = tabs.count()
        self.screen.locator("input[type=file]").set_input_files(paths)
        expect(tabs).to_have_count(before + len(paths))

    def click_text(self, text):
        """On these very letters, though their element may hold more."""
        left, middle, _ = self._span(text)
        self.page.mouse.click(left + 2, middle)

    def pick(self, text):
        self.click_text(text)
        expect(self.screen.locator(".choice").first).to_contain_text(text)

    def select_text(self, text):
        left, middle, right = self._span(text)
        # Playwright's own drag waits for a timer in each frame, and ours runs none.
        session = self.page.context.new_cdp_session(self.page)
        drag = {"Pressed": left + 1, "Moved": right - 1, "Released": right - 1}
        with self.page.expect_response("**/choices"):
            for kind, x in drag.items():
                place = {"x": x, "y": middle, "button": "left", "clickCount": 1}
                session.send("Input.dispatchMouseEvent", {"type": f"mouse{kind}", **place})

    def take_instead(self, kind):
        self.screen.locator(".choice", has_text=kind).click()

    def rename(self, column, name):
        self.page.get_by_label(f"Name of the column {column}", exact=True).last.fill(name)
        self.page.keyboard.press("Enter")
        expect(
            self.page.get_by_label(f"Name of the column {name}", exact=True).last
        ).to_be_visible()

    def reshape(self, column, option):
        self.press(f"Options for {column}")
        self.choose(option)

    def learn(self):
        self.press("Learn pattern")
        expect(self.screen.locator(".scroll[aria-busy=false]")).to_be_visible()

    def column(self, number):
        """The cells of one column of the result."""
        rows = ".results .scroll > .nested > table > tbody > tr"
        return self.screen.locator(f"{rows} > td:nth-child({number})")

    def _span(self, text):
        element = self.source.locator("body").get_by_text(text).locator("visible=true").first
        element.scroll_into_view_if_needed()
        shares = element.evaluate(
            """(element, text) => {
                const own = [...element.childNodes].find((node) => node.data?.includes(text));
                const range = element.ownerDocument.createRange();
                range.setStart(own, own.data.indexOf(text));
                range.setEnd(own, own.data.indexOf(text) + text.length);
                const box = range.getClientRects()[0];
                return [box.left / innerWidth, (box.top + box.height / 2) / innerHeight,
                        box.right / innerWidth];
            }""",
            text,
        )
        frame = self.screen.locator("iframe").bounding_box()
        left, middle, right = shares
        return (
            frame["x"] + left * frame["width"],
            frame["y"] + middle * frame["height"],
            frame["x"] + right * frame["width"],
        )
