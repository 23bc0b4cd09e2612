"""The settings that a run obeys, read and checked once."""

import math
import os
from dataclasses import dataclass
from typing import Any, Protocol, Self

from desdl_scrapy.errors import InputError

MIN_LEASE_SECONDS = 3.0  # a worker speaks once a second
_RECORDINGS = ("DESDL_RECORD", "DESDL_REPLAY")  # which must have every page


class Settings(Protocol):
    """The part of Scrapy's settings that is needed here."""

    def get(self, name: str, default: Any = None) -> Any: ...
    def getbool(self, name: str, default: bool = False) -> bool: ...
    def getpriority(self, name: str) -> int | None: ...


@dataclass(frozen=True)
class Options:
    database: str | None = None  # as the user gave it
    project_database: str | None = None
    run: int | None = None  # the one to join
    resume: bool = False
    limit: int | None = None
    job: str | None = None  # Scrapyd's name for this worker
    trace: bool = False
    checks_health: bool = True
    replay: str | None = None  # the folder whose pages stand in for the site
    full: bool = False  # no page is carried over
    in_order: bool = False  # one page at a time, so that a limit always cuts at the same page
    max_age_days: float = 7
    gone_after: int = 5
    gone_after_hours: float = 24
    max_depth: int = 10_000
    depth_limit: int = 0
    max_barren_pages: int = 50
    browser_timeout: float = 30
    read_seconds: float = 60
    lease_seconds: float = 30
    database_retry_seconds: float = 60
    concurrency: int = 16
    site_concurrency: int = 8

    @classmethod
    def from_settings(cls, settings: Settings, job: str | None, command_line: int) -> Self:
        """`command_line` is the priority of a setting that was given with -s."""

        def number(name: str, default: Any, least: float = 0, kind: type = int) -> Any:
            return _number(name, settings.get(name), default, least, kind)

        database = settings.get("DESDL_DB")
        is_given = settings.getpriority("DESDL_DB") == command_line
        is_recorded = any(map(settings.get, _RECORDINGS))
        is_archived = bool(settings.get("DESDL_ARCHIVE"))
        return cls(
            database=database if is_given else os.getenv("DESDL_DB"),
            project_database=database,
            run=number("DESDL_RUN", 0) or None,
            resume=settings.getbool("DESDL_RESUME"),
            limit=number("DESDL_LIMIT", 0) or None,
            job=job,
            trace=settings.getbool("DESDL_TRACE"),
            checks_health=settings.getbool("DESDL_HEALTH_CHECK", cls.checks_health),
            full=settings.getbool("DESDL_FULL") or is_recorded or is_archived,
            in_order=is_recorded and bool(number("DESDL_LIMIT", 0)),
            replay=settings.get("DESDL_REPLAY"),
            max_age_days=number("DESDL_MAX_AGE", cls.max_age_days, 0, float),
            gone_after=number("DESDL_GONE_AFTER", cls.gone_after, 1),
            gone_after_hours=number("DESDL_GONE_AFTER_HOURS", cls.gone_after_hours, 0, float),
            max_depth=number("DESDL_MAX_DEPTH", cls.max_depth),
            depth_limit=number("DEPTH_LIMIT", 0),
            max_barren_pages=number("DESDL_MAX_BARREN_PAGES", cls.max_barren_pages),
            browser_timeout=number("DESDL_BROWSER_TIMEOUT", cls.browser_timeout, 0, float),
            read_seconds=number("DESDL_READ_TIMEOUT", cls.read_seconds, 0, float),
            lease_seconds=number(
                "DESDL_LEASE_SECONDS", cls.lease_seconds, MIN_LEASE_SECONDS, float
            ),
            database_retry_seconds=number(
                "DESDL_DB_RETRY_SECONDS", cls.database_retry_seconds, 0, float
            ),
            concurrency=number("CONCURRENT_REQUESTS", cls.concurrency),
            site_concurrency=number("CONCURRENT_REQUESTS_PER_DOMAIN", cls.site_concurrency),
        )


def _number(name: str, value: Any, default: float, least: float, kind: type) -> Any:
    if value is None or value == "":
        return default
    try:
        number = kind(value)
    except (TypeError, ValueError):
        number = math.nan
    if not least <= number < 2**31:
        wanted = "a whole number" if kind is int else "a number"
        raise InputError(f'{name} cannot be "{value}"', cure=f"give {wanted}, {least:g} or more")
    return number
