import pytest
from playwright.sync_api import sync_playwright

from desdl_scrapy.demo.shops import serve_shops
from tests.ui.driving import Api, Person, interface


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return tmp_path_factory.mktemp("my café")


@pytest.fixture(scope="module")
def ui(project):
    with interface(project) as url:
        yield url


@pytest.fixture(scope="module")
def shops():
    with serve_shops() as origin:
        yield origin


@pytest.fixture(scope="module")
def browser(chromium):
    """No wider than a module, since Playwright's event loop is in the way of other tests' own."""
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def person(browser, ui):
    person = Person(browser, ui)
    yield person
    person.context.close()
    assert person.errors == []


@pytest.fixture
def api(ui):
    with Api(ui) as api:
        yield api
