"""Tells the log and the webhook how a scheduled run ended."""

import logging
import os
import time
from dataclasses import dataclass
from typing import Any, Self
from urllib.parse import urlsplit

import requests

from desdl_scrapy.cluster.summaries import RunSummary
from desdl_scrapy.errors import InputError
from desdl_scrapy.project import project_settings
from desdl_scrapy.store.history.runs import State

WEBHOOK_SETTING = "DESDL_WEBHOOK"
WEBHOOK_SECONDS = 10
WEBHOOK_PAUSES = (0.0, 1.0, 10.0)

_FAILURES_SENT = 20

logger = logging.getLogger("desdl")


@dataclass(frozen=True)
class RunEnding:
    site: str
    summary: RunSummary | None = None  # None if the database could not give it
    cause: str | None = None  # why the scheduler gave it up

    @property
    def has_failed(self) -> bool:
        summary = self.summary
        return not summary or summary.run.state is not State.PUBLISHED or summary.failed > 0

    @property
    def events(self) -> list[str]:
        happened = {"repaired": self.summary and self.summary.repairs, "failed": self.has_failed}
        return [event for event, has_happened in happened.items() if has_happened]

    @property
    def headline(self) -> str:
        """It quotes nothing from the site, since a chat service would read that as markup."""
        if not (summary := self.summary):
            return f"{self.site}: the run failed"
        counts = f"pages read: {summary.pages:,}, failed: {summary.failed:,}"
        counts += f", objects kept: {summary.kept_objects:,}" if summary.kept_objects else ""
        verdict = {
            State.RUNNING: "was given up",
            State.ABANDONED: "was given up" if self.cause else "was stopped",
            State.WITHHELD: "failed its health check, and is withheld",
            State.PUBLISHED: f"is published ({counts})",
        }[summary.run.state]
        repair = ", after a repair" if summary.repairs else ""
        return f"{self.site}: run {summary.run.id} {verdict}{repair}"

    def message(self, event: str) -> dict[str, object]:
        summary = self.summary
        return {
            "format": 1,
            "event": event,
            "text": self.headline,
            "site": self.site,
            "run": summary and summary.run.id,
            "state": summary and summary.run.state.value,
            "cause": self.cause,
            "failures": summary.failures[:_FAILURES_SENT] if summary else [],
            "kept": summary.kept_objects if summary else 0,
            "causes": summary.causes if summary else [],
            "health": summary.health if summary else [],
            "repairs": summary.repairs if summary else [],
        }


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
