import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="module")
def tab(chromium):
    """A page of a real browser, which can reach loopback and nothing else."""
    arguments = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=arguments)
        yield browser.new_page()
        browser.close()
