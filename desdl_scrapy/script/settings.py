"""The Scrapy settings that a script may change: none that loads code or names a file."""

import json
import math
import re
from collections.abc import Callable

from desdl_scrapy.errors import InputError, suggest

_VARIABLE = re.compile(r"\$(?:[^\W\d]\w*|\{\w+\})")


def _number(value: str) -> bool:
    return math.isfinite(float(value)) and float(value) >= 0


def _count(value: str) -> bool:
    return int(value) >= 0


def _positive(value: str) -> bool:
    return int(value) > 0


def _switch(value: str) -> bool:
    return value in ("True", "true", "1", "False", "false", "0")


def _codes(value: str) -> bool:
    return all(map(_count, value.split(",")))


def _headers(value: str) -> bool:
    headers = json.loads(value)
    return isinstance(headers, dict) and all(isinstance(each, str) for each in headers.values())


_KINDS: list[tuple[str, Callable[[str], bool], str]] = [
    (
        "a number",
        _number,
        """AUTOTHROTTLE_MAX_DELAY AUTOTHROTTLE_START_DELAY AUTOTHROTTLE_TARGET_CONCURRENCY
        CLOSESPIDER_TIMEOUT DOWNLOAD_DELAY DOWNLOAD_DELAY_JITTER DOWNLOAD_TIMEOUT
        DESDL_BROWSER_TIMEOUT DESDL_GONE_AFTER_HOURS DESDL_MAX_AGE DESDL_MAX_RETRY_AFTER
        DESDL_READ_TIMEOUT""",
    ),
    (
        "a whole number",
        _count,
        """CLOSESPIDER_ITEMCOUNT CLOSESPIDER_PAGECOUNT DEPTH_LIMIT DOWNLOAD_MAXSIZE
        METAREFRESH_MAXDELAY REDIRECT_MAX_TIMES RETRY_TIMES""",
    ),
    (
        "a whole number above 0",
        _positive,
        """CONCURRENT_REQUESTS CONCURRENT_REQUESTS_PER_DOMAIN DESDL_BROWSER_PAGES
        DESDL_GONE_AFTER DESDL_MAX_BARREN_PAGES DESDL_MAX_DEPTH""",
    ),
    (
        "True or False",
        _switch,
        """AUTOTHROTTLE_ENABLED COMPRESSION_ENABLED COOKIES_ENABLED DOWNLOAD_FAIL_ON_DATALOSS
        DOWNLOAD_VERIFY_CERTIFICATES METAREFRESH_ENABLED RANDOMIZE_DOWNLOAD_DELAY REDIRECT_ENABLED
        REFERER_ENABLED RETRY_ENABLED ROBOTSTXT_OBEY DESDL_HEALTH_CHECK""",
    ),
    ("status codes, parted by commas", _codes, "HTTPERROR_ALLOWED_CODES RETRY_HTTP_CODES"),
    ("a JSON object of texts", _headers, "DEFAULT_REQUEST_HEADERS"),
    ("one line of text", str.isprintable, "ROBOTSTXT_USER_AGENT USER_AGENT"),
]
TUNING = {name: (wanted, accepts) for wanted, accepts, names in _KINDS for name in names.split()}


def check_setting(name: str, value: str) -> None:
    if name not in TUNING:
        cause = f"{name} is not one of the settings that tune a crawl"
        raise InputError(cause, cure=f"give it with -s, or {suggest(name, TUNING)}")
    if variable := _VARIABLE.search(value):
        cause = f"{variable[0]} is not expanded in a SETTING"
        raise InputError(cause, cure=f"write the value itself, or give {name} with -s")
    wanted, accepts = TUNING[name]
    try:
        accepted = accepts(value)
    except (ValueError, RecursionError):
        accepted = False
    if not accepted:
        raise InputError(f'{name} cannot be "{value}"', cure=f"give {wanted}")
