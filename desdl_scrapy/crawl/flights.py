"""An invocation while Scrapy has it: its request, and the redirects and retries that follow."""

import asyncio
import json
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from scrapy import FormRequest, Request
from scrapy.http import Response

from desdl_scrapy.crawl.responses import OWN_HEADERS, headers_of
from desdl_scrapy.errors import PageError
from desdl_scrapy.page.page import MAX_UNPACKED_BYTES
from desdl_scrapy.page.urls import without_fragment
from desdl_scrapy.runs.carrying import Unchanged
from desdl_scrapy.runs.invocations import LeasedInvocation, PendingInvocation
from desdl_scrapy.runs.reader import Reader
from desdl_scrapy.script.targets import Fetch

# Keys of a request's meta.
FLIGHT = "desdl_flight"  # the Flight that it belongs to
CHILD = "desdl_child"  # the PendingInvocation that it proposes, which is queued and not yet sent
_OURS = (FLIGHT, CHILD, OWN_HEADERS, "verbatim_url")

_MOST_PRIORITY = 2**30


@dataclass(eq=False)
class Flight:
    invocation: LeasedInvocation
    reader: Reader
    unchanged: Unchanged | None = None
    # Takes a link as it is. None where a user's code waits to see each link as a request.
    add_child: Callable[[PendingInvocation], None] | None = None
    sent: list[Request] = field(default_factory=list)
    waiting: int = 0  # follow-ups that the scheduler still has
    is_answered: bool = False
    response: Response | None = None
    task: asyncio.Task[None] | None = None  # that reads a page for which no request is made


def request_for(pending: PendingInvocation, meta: dict[str, Any], **options: Any) -> Request:
    target = pending.target
    meta = pending.meta | meta | {"verbatim_url": True}  # it is already as a browser would send it
    options |= {"meta": meta, "cookies": pending.cookies, "priority": pending.priority}
    if not isinstance(target, Fetch):
        return Request(target.url, dont_filter=True, **options)
    headers = pending.headers | (
        {"content-type": target.content_type} if target.content_type else {}
    )
    if target.headers:
        headers |= dict(target.headers)
        meta[OWN_HEADERS] = [name for name, _ in target.headers]
    if pending.sitemap is not None:
        meta.setdefault("download_maxsize", MAX_UNPACKED_BYTES)
    return (FormRequest if target.is_form else Request)(
        without_fragment(target.url),
        method=target.method,
        body=target.body,
        headers=headers,
        dont_filter=True,
        **options,
    )


def as_sent(pending: PendingInvocation, request: Request) -> PendingInvocation:
    """The invocation, with all that a user's spider middleware has done to its request."""
    meta = {name: value for name, value in request.meta.items() if name not in _OURS}
    for name, value in meta.items():
        try:
            json.dumps({name: value})
        except (TypeError, ValueError) as error:
            cause = f"a request's meta[{name!r}] cannot be stored in the queue ({error})"
            raise PageError(cause, cure="use text, numbers, and lists and dicts of them") from error
    priority = max(-_MOST_PRIORITY, min(request.priority, _MOST_PRIORITY))
    pending = replace(pending, meta=meta, cookies=request.cookies or None, priority=priority)
    if isinstance(target := pending.target, Fetch):
        pending.target = replace(target, url=request.url, method=request.method, body=request.body)
        pending.headers = _shared(tuple(headers_of(request).items()))
    return pending


@lru_cache(maxsize=64)
def _shared(headers: tuple[tuple[str, str], ...]) -> dict[str, str]:
    """A page's many links mostly have one set of headers, which is then kept once."""
    return dict(headers)
