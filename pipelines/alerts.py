"""A DESDLet that calls a webhook when a watched price drops."""

import os
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Self

import requests

from desdl_scrapy import DesdlError
from pipelines.offers import as_offer

if TYPE_CHECKING:  # `desdl check` loads this file, and is quicker without Scrapy
    from scrapy.crawler import Crawler

_TIMEOUT_SECONDS = 15

Offer = dict[str, Any]


class PriceAlert:
    """POSTs a run's price drops, as JSON, to PRICE_WEBHOOK. It reads tables as AsOffer does.

    PRICE_WATCH lists the products to watch, each by words of its name; without it, all are watched.
    Both are environment variables or settings. The call waits until the run is published, so a
    broken page that fails the health check wakes nobody.
    """

    def __init__(self, webhook: str, watched: Iterable[str]) -> None:
        if not webhook.startswith(("http://", "https://")):
            raise DesdlError("PRICE_WEBHOOK is not an address", cure="start it with https://")
        self.webhook = webhook
        self.watched = [each.split() for each in watched if each.strip()]

    @classmethod
    def from_crawler(cls, crawler: "Crawler") -> Self:
        from scrapy.exceptions import NotConfigured

        webhook = os.getenv("PRICE_WEBHOOK") or crawler.settings.get("PRICE_WEBHOOK")
        if not webhook:
            raise NotConfigured
        listed = os.getenv("PRICE_WATCH")
        return cls(
            webhook, listed.split(",") if listed else crawler.settings.getlist("PRICE_WATCH")
        )

    def process_changes(self, table: str, changes: Iterable[Offer]) -> None:
        offers = (as_offer(each, each["_site"]) for each in changes if "_old" in each)
        if dropped := [each for each in offers if has_dropped(each) and self._watches(each)]:
            drops = [
                {name: each.get(name) for name in ("name", "shop", "amount", "currency", "link")}
                | {"was": each["_old"]["amount"]}
                for each in dropped
            ]
            site, run = dropped[0]["_site"], dropped[0]["_run"]
            # Slack requires a text. It reads that as markup, so nothing from the site goes in it.
            count = "1 price has" if len(drops) == 1 else f"{len(drops):,} prices have"
            text = f"{site}: {count} dropped in run {run}"
            self._post(table, {"text": text, "site": site, "run": run, "drops": drops})

    def _watches(self, offer: Offer) -> bool:
        name = _solid(str(offer["name"] or ""))
        return any(all(_solid(word) in name for word in each) for each in self.watched or [[]])

    def _post(self, table: str, message: dict[str, Any]) -> None:
        """The address is a secret, so no error quotes it."""
        try:
            # A redirect would turn it into a GET, and lose the message without a word.
            status = requests.post(
                self.webhook, json=message, timeout=_TIMEOUT_SECONDS, allow_redirects=False
            ).status_code
            trouble = f"HTTP {status}" if status >= 300 else None
        except requests.RequestException as error:
            trouble = type(error).__name__
        if trouble:
            cure = f"`desdl changes {table} --run {message['run']}` shows what was not sent"
            raise DesdlError(f"could not call PRICE_WEBHOOK ({trouble})", cure=cure)


def has_dropped(offer: Offer) -> bool:
    """`_old` has only the columns that changed, and amounts in two currencies do not compare."""
    old = offer.get("_old", {})
    now, before = offer["amount"], old.get("amount")
    is_comparable = {type(now), type(before)} <= {int, float}
    return is_comparable and now < before and old.keys().isdisjoint(("currency", "_currency"))


def _solid(text: str) -> str:
    """NC-700 is nc700."""
    return re.sub(r"[\W_]+", "", text.casefold())
