"""A DESDLet that calls a webhook when a watched price drops."""

import asyncio
import os
from typing import Any, Self

import requests
from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from desdl_scrapy.crawl.ledger import database_setting
from desdl_scrapy.crawl.spider import ScriptSpider
from desdl_scrapy.errors import DesdlError, InputError
from desdl_scrapy.store.database import Database, database_url
from desdl_scrapy.store.offers import price_drops
from desdl_scrapy.store.runs import State

_TABLE = "offers"
_TIMEOUT_SECONDS = 15


class PriceAlert:
    """POSTs a run's price drops, as JSON, to PRICE_WEBHOOK. Name it after AsOffer.

    PRICE_WATCH lists the products to watch, each by words of its name; without it, all are watched.
    Both are environment variables or settings. The call waits until the run is published, so a
    broken page that fails the health check wakes nobody.
    """

    def __init__(self, crawler: Crawler) -> None:
        settings = crawler.settings
        self.webhook = os.getenv("PRICE_WEBHOOK") or settings.get("PRICE_WEBHOOK", "")
        if not self.webhook:
            raise NotConfigured
        if not self.webhook.startswith(("http://", "https://")):
            raise InputError("PRICE_WEBHOOK is not an address", cure="start it with https://")
        listed = os.getenv("PRICE_WATCH", "").split(",")
        self.watched = [each for each in listed if each.strip()] or settings.getlist("PRICE_WATCH")
        self.database = database_setting(settings)
        # Each worker of a cluster speaks for the offers that it read, so no drop is sent twice.
        # One that resumes a run speaks for the worker that died, too.
        self.speaks_for_all = settings.getbool("DESDL_RESUME")
        self.read: set[str] = set()
        crawler.signals.connect(self.send, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_item(self, item: dict[str, Any]) -> dict[str, Any]:
        if item["_table"] == _TABLE:
            self.read.add(item["link"])
        return item

    async def send(self, spider: ScriptSpider) -> None:
        report = spider.report
        run = report.run
        if not (report.database and run and run.state is State.PUBLISHED):
            return
        try:
            if _TABLE in run.report["changes"]:
                await asyncio.to_thread(self._announce, run.site, run.id)
        except DesdlError as error:
            cure = f"`desdl changes {_TABLE} --run {run.id}` shows what was not sent"
            report.errors.append(f"PriceAlert could not call PRICE_WEBHOOK ({error}); {cure}")

    def _announce(self, site: str, run: int) -> None:
        with Database(database_url(self.database), create=False) as database:
            drops = [
                {
                    "name": offer.name,
                    "shop": offer.shop,
                    "amount": offer.amount,
                    "was": was,
                    "currency": offer.currency,
                    "link": offer.link,
                }
                for offer, was in price_drops(database, _TABLE, run)
                if self.speaks_for_all or offer.link in self.read
                if not self.watched or any(map(offer.has, self.watched))
            ]
        if drops:
            _post(self.webhook, {"site": site, "run": run, "drops": drops})


def _post(url: str, message: dict[str, Any]) -> None:
    """The address is a secret, so no error quotes it."""
    try:
        # A redirect would turn it into a GET, and lose the message without a word.
        reply = requests.post(url, json=message, timeout=_TIMEOUT_SECONDS, allow_redirects=False)
    except requests.RequestException as error:
        raise DesdlError(type(error).__name__) from None
    if reply.status_code >= 300:
        raise DesdlError(f"HTTP {reply.status_code}")
