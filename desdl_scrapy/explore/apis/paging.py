"""The ways in which an API may give its further rows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from desdl_scrapy.explore.apis.calls import ApiCall, CallSlot
from desdl_scrapy.explore.apis.documents import Keys, scalars
from desdl_scrapy.page.link_headers import linked_addresses
from desdl_scrapy.web.messages import HttpResponse

_TOTAL = re.compile(r"(?i)(?:total|nb|num)_?(?:count|results|items|products|hits|found)?|count")
_TOTAL_PAGES = re.compile(r"(?i)(?:total|nb|num)?_?pages|page_?count|last_?page")
_PAGE_NUMBER = re.compile(r"(?i)p|pg|(?:current)?_?page(?:_?(?:no|num|number|index))?|paged|seite")
_OFFSET = re.compile(r"(?i)offset|start(?:_?index)?|skip|from")
_HAS_MORE = re.compile(r"(?i)has_?(?:more|next(?:_?page)?)|more")


@dataclass(frozen=True)
class NextAddress:
    """The answer names its next page at `keys` or, with none, in its Link header."""

    keys: Keys


@dataclass(frozen=True)
class Cursor:
    """The value at `keys` goes into `slot`. The one at `has_more` is false on the last page."""

    slot: CallSlot
    keys: Keys
    has_more: Keys = ()


@dataclass(frozen=True)
class Count:
    """`slot` counts from `first` by `step`.

    The value at `total` says how many rows there are, with `per_page` of them to a page. It is 1
    where that value counts pages. With no `total`, the first page without rows is the end.
    """

    slot: CallSlot
    first: int
    step: int
    total: Keys = ()
    per_page: int = 1


Paging = NextAddress | Cursor | Count


def guessed_pagings(call: ApiCall, answer: HttpResponse, rows: int) -> Iterator[Paging]:
    """The pagings that a first call and its answer suggest."""
    for keys, value in _about_page(answer).items():
        is_address = isinstance(value, str) and re.match(r"https?:|[/?]", value)
        if is_address and "next" in str(keys).lower() and not call.body_type:
            yield NextAddress(keys)
    if _next_in_header(answer):
        yield NextAddress(())
    for slot, value in call.slots.items():
        if str(value).isdecimal() and _OFFSET.fullmatch(slot.name):
            yield _count(slot, int(value), rows, answer, rows)
        elif str(value).isdecimal() and _PAGE_NUMBER.fullmatch(slot.name):
            yield _count(slot, int(value), 1, answer, rows)


def seen_pagings(
    first: ApiCall, second: ApiCall, answer: HttpResponse, rows: int
) -> Iterator[Paging]:
    """The pagings that lead from a first call and its answer to the page's next call."""
    about = _about_page(answer)
    flag = next((k for k, v in about.items() if v is True and _HAS_MORE.fullmatch(str(k[-1]))), ())
    for slot, value in second.slots.items():
        if value == first.slots.get(slot):
            continue
        if str(value).isdecimal() and int(value) in (1, 2, rows, rows + 1):
            step = rows if int(value) > 2 else 1
            yield _count(slot, int(value) - step, step, answer, rows)
        yield from (Cursor(slot, keys, flag) for keys, v in about.items() if str(v) == str(value))


def first_calls(second: ApiCall, rows: int) -> Iterator[ApiCall]:
    """What may come before a call, where the first rows came with the page itself."""
    for slot, value in second.slots.items():
        if str(value) == str(rows) and _OFFSET.fullmatch(slot.name):
            yield second.with_value(slot, 0)
        elif str(value) in ("1", "2") and _PAGE_NUMBER.fullmatch(slot.name):
            yield second.with_value(slot, int(value) - 1)


def second_call(first: ApiCall, answer: HttpResponse, paging: Paging) -> ApiCall:
    about = _about_page(answer)
    match paging:
        case NextAddress(keys):
            url = answer.page.resolve((about[keys] if keys else _next_in_header(answer)) or "")
            return ApiCall(url or "", headers=first.headers)
        case Cursor(slot, keys):
            return first.with_value(slot, str(about[keys]))
        case Count():
            return first.with_value(paging.slot, paging.first + paging.step)


def total_rows(answer: HttpResponse, rows: int) -> int | None:
    """How many rows the answer says there are in all, if that is more than it has."""
    keys, per_page = _total(answer, rows)
    return rows // per_page * _about_page(answer)[keys] if keys else None


def _count(slot: CallSlot, first: int, step: int, answer: HttpResponse, rows: int) -> Count:
    return Count(slot, first, step, *_total(answer, rows))


def _total(answer: HttpResponse, rows: int) -> tuple[Keys, int]:
    numbers = {keys: each for keys, each in _about_page(answer).items() if type(each) is int}
    for name, per_page in ((_TOTAL, rows), (_TOTAL_PAGES, 1)):
        for keys, number in numbers.items():
            if name.fullmatch(str(keys[-1])) and number > per_page:
                return keys, per_page
    return (), 1


def _about_page(answer: HttpResponse) -> dict[Keys, Any]:
    """The values that are in no row."""
    return {keys: each for keys, each in scalars(answer.page.json) if keys and 0 not in keys}


def _next_in_header(answer: HttpResponse) -> str | None:
    linked = linked_addresses(answer.headers.get("link", ""), "next", answer.page.url)
    return next(iter(linked), None)
