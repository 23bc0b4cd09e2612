"""When a page in the browser counts as settled. Its process is played by a script of events."""

import asyncio
from types import SimpleNamespace

import pytest

from desdl_scrapy.web.browser import activity
from desdl_scrapy.web.browser.activity import Activity

LEAVES = "Page.frameRequestedNavigation"
TO_SHOP = {"frameId": "main", "disposition": "currentTab", "url": "http://shop.test/"}
FETCH = {"requestId": "1", "loaderId": "main", "type": "Fetch"}
ENOUGH_POLLS = 10


class IdlePage:
    def __init__(self):
        self.context = SimpleNamespace(new_cdp_session=self.session)
        self.handlers, self.polls = {}, 0

    async def session(self, page):
        return self

    def on(self, event, handler):
        self.handlers[event] = handler

    async def send(self, method, parameters=None):
        self.polls += method == "Runtime.evaluate"
        return {"frameTree": {"frame": {"id": "main"}}, "result": {}}


@pytest.mark.parametrize(
    ("events", "waits"),
    [
        ({}, False),
        ({LEAVES: TO_SHOP}, True),
        ({LEAVES: TO_SHOP | {"frameId": "advert"}}, False),
        ({LEAVES: TO_SHOP | {"url": "mailto:a@shop.test"}}, False),
        ({"Page.windowOpen": TO_SHOP}, True),
        ({"Network.requestWillBeSent": FETCH}, True),
        ({"Network.requestWillBeSent": FETCH, "Network.responseReceived": FETCH}, False),
    ],
)
def test_an_idle_page_is_awaited_while_it_has_something_under_way(monkeypatch, events, waits):
    monkeypatch.setattr(activity, "QUIET_SECONDS", 0)
    page = IdlePage()

    async def settle():
        watcher = await Activity.of(page)
        for name, event in events.items():
            page.handlers[name](event)
        await watcher.settle(has_left=lambda: page.polls == ENOUGH_POLLS, has_popup=lambda: False)

    asyncio.run(settle())
    assert (page.polls == ENOUGH_POLLS) is waits
