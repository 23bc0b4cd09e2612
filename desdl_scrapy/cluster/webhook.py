"""Tells the log and the webhook how a scheduled run ended."""

import logging
import os
import time
from dataclasses import dataclass
from typing import Any, Self
from urllib.parse import urlsplit

import requests

from desdl_scrapy.cluster.endings import RunEnding
from desdl_scrapy.errors import InputError
from desdl_scrapy.project import project_settings

WEBHOOK_SETTING = "DESDL_WEBHOOK"
WEBHOOK_SECONDS = 10
WEBHOOK_PAUSES = (0.0, 1.0, 10.0)


logger = logging.getLogger("desdl")


@dataclass(frozen=True, repr=False)
class Webhook:
    """Its address is often a secret, so no message shows it."""

    url: str | None

    @classmethod
    def of_project(cls) -> Self:
        url = str(os.getenv(WEBHOOK_SETTING) or project_settings().get(WEBHOOK_SETTING) or "")
        try:
            is_address = urlsplit(url).scheme in ("http", "https") and urlsplit(url).hostname
        except ValueError:
            is_address = False
        if url and not is_address:
            raise InputError(f"{WEBHOOK_SETTING} is not an address", cure="start it with https://")
        return cls(url.strip() or None)

    def announce(self, ending: RunEnding) -> None:
        level = logging.ERROR if ending.has_failed else logging.INFO
        logger.log(level, "%s", ": ".join(filter(None, [ending.headline, ending.cause])))
        for event in ending.events:
            if self.url and (trouble := _post(self.url, ending.message(event))):
                logger.error("%s: the webhook was not told (%s)", ending.site, trouble)


def _post(url: str, message: dict[str, Any]) -> str | None:
    for pause in WEBHOOK_PAUSES:
        time.sleep(pause)
        try:
            # A redirect would turn it into a GET, and lose the message without a word.
            reply = requests.post(url, json=message, timeout=WEBHOOK_SECONDS, allow_redirects=False)
        except requests.RequestException as error:
            trouble = type(error).__name__
            continue
        if reply.status_code < 300:
            return None
        trouble = f"HTTP {reply.status_code}"
    return trouble
