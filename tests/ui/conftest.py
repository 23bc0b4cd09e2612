import pytest
from playwright.sync_api import sync_playwright

from desdl_scrapy.demo.shops import serve_shops
from tests.ui.driving import WINDOW, Api, Person, interface

LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    return tmp_path_factory.mktemp("my café")


@pytest.fixture(scope="session")
def ui(project):
    with interface(project) as url:
        yield url


@pytest.fixture(scope="session")
def shops():
    with serve_shops() as origin:
        yield origin


@pytest.fixture(scope="module")
def tab(chromium):
    """Shared, as a new window costs more than most tests.

    No wider than a module, since Playwright's event loop is in the way of other tests' own.
    """
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=[LOOPBACK_ONLY])
        yield browser.new_page(**WINDOW)


@pytest.fixture
def person(tab, ui):
    errors = []

    def note(error):
        errors.append(error.stack)

    tab.on("pageerror", note)
    yield Person(tab, ui)
    tab.goto(f"{ui}/icon.svg")
    tab.evaluate("sessionStorage.clear()")
    tab.remove_listener("pageerror", note)
    assert errors == []


@pytest.fixture
def api(ui):
    with Api(ui) as api:
        yield api
