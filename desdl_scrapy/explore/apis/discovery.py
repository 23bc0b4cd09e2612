"""Finds the call behind a listing, and checks that it works outside the browser."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import NamedTuple

from desdl_scrapy.errors import PageError
from desdl_scrapy.explore.addresses import path_and_query
from desdl_scrapy.explore.apis.admission import Admission, admissions
from desdl_scrapy.explore.apis.calls import ApiCall, CallSlot
from desdl_scrapy.explore.apis.paging import (
    Count,
    Paging,
    first_calls,
    guessed_pagings,
    second_call,
    seen_pagings,
    total_rows,
)
from desdl_scrapy.explore.apis.rows import JsonTable, tables_in
from desdl_scrapy.explore.viewer import Exchange, View
from desdl_scrapy.explore.visitor import Visitor, WallError
from desdl_scrapy.web.messages import HttpResponse
from desdl_scrapy.wrapper.suggest import Suggestion

_PAGINGS_TRIED = 3
_LAST_PART = r"([\w-]+)(?:/|\.\w+)?$"


class CategoryPart(NamedTuple):
    """The part of a category's address that `regex` finds goes into a call's `slot`."""

    slot: CallSlot
    regex: str


@dataclass(frozen=True)
class JsonApi:
    """`call` gives a listing's first rows, and `answer` is what it gave."""

    call: ApiCall
    answer: HttpResponse
    table: JsonTable
    admission: Admission
    paging: Paging | None = None
    category: CategoryPart | None = None

    @property
    def page_size(self) -> int:
        return len(self.table.rows_in(self.answer.page))

    @property
    def total(self) -> int | None:
        return total_rows(self.answer, self.page_size)


async def find_api(visitor: Visitor, shown: View, after: View | None) -> JsonApi | None:
    """None unless plain requests give what a listing shows, and its further rows too.

    `after` is the listing after a click or a scroll that brought more rows.
    """
    later = list(_calls_behind(after)) if after else []
    firsts = list(_calls_behind(shown)) or [
        (first, exchange, table)
        for call, exchange, table in later
        for first in first_calls(call, len(shown.suggestion.rows))
    ]
    if not firsts:
        return None
    call, exchange, table = max(firsts, key=lambda each: len(each[2].columns))
    # The later rows may be the first that are on sale, and so show where a sale price is.
    if after and not any(table.agrees(e.response.page, after.suggestion) for _, e, _ in later):
        table = next((each for _, _, each in later if each.keys == table.keys), table)
    with visitor.as_newcomer():
        api = await _admitted(visitor, call, exchange, table, shown.suggestion)
        if api and (paging := await _paging(visitor, api, [each for each, _, _ in later])):
            return replace(api, paging=paging)
    has_more = after or shown.suggestion.next or (api and api.total)
    return None if has_more else api


async def with_categories(
    visitor: Visitor, api: JsonApi, own: Suggestion, other: Suggestion
) -> JsonApi | None:
    """The API of the category `own`, made to serve `other` too by a part of its address."""
    for slot, value in api.call.slots.items():
        found = re.search(
            rf"(\w*[/=-]){re.escape(str(value))}(?![\w-])", path_and_query(own.page.url)
        )
        regex = f"[/?&]{re.escape(found[1])}([\\w-]+)" if found and found[1] != "/" else _LAST_PART
        parts = [re.search(regex, each.page.url) for each in (own, other)]
        if parts[0] and parts[1] and parts[0][1] == str(value) != parts[1][1]:
            answer = await _ask(visitor, api.call.with_value(slot, parts[1][1]))
            if answer and api.table.agrees(answer.page, other):
                return replace(api, category=CategoryPart(slot, regex))
    return None


def _calls_behind(view: View) -> Iterator[tuple[ApiCall, Exchange, JsonTable]]:
    for exchange in view.exchanges:
        if call := ApiCall.of(exchange.request):
            tables = tables_in(exchange.response.page, view.suggestion)
            yield from ((call, exchange, table) for table in tables)


async def _admitted(
    visitor: Visitor, call: ApiCall, exchange: Exchange, table: JsonTable, shown: Suggestion
) -> JsonApi | None:
    """The call with the least that it needs to give the listing's rows to a newcomer."""
    scripts = "".join(visitor.viewer.scripts.values())
    with visitor.as_newcomer():
        again = await visitor.get(shown.page.url)
    for admission in admissions(exchange.request.headers, shown.page, scripts + again.text):
        page = await visitor.get(shown.page.url) if admission.needs_page else again
        admitted = replace(call, headers=admission.headers_on(page))
        if (answer := await _ask(visitor, admitted)) and table.agrees(answer.page, shown):
            return JsonApi(admitted, answer, table, admission)
    return None


async def _paging(visitor: Visitor, api: JsonApi, later: Sequence[ApiCall]) -> Paging | None:
    first, size = api.table.rows_in(api.answer.page), api.page_size
    seen = (seen_pagings(api.call, each, api.answer, size) for each in later)
    pagings = dict.fromkeys(chain(guessed_pagings(api.call, api.answer, size), *seen))
    for paging in islice(pagings, _PAGINGS_TRIED):
        answer = await _ask(visitor, second_call(api.call, api.answer, paging))
        rows = api.table.rows_in(answer.page) if answer else None
        # A listing that fits on one page today may have a second tomorrow.
        is_short = rows == [] and isinstance(paging, Count) and not (later or api.total)
        if (rows and rows[0] not in first) or is_short:
            return paging
    return None


async def _ask(visitor: Visitor, call: ApiCall) -> HttpResponse | None:
    try:
        answer = await visitor.send(call.request())
        return answer if answer.page.json is not None else None
    except (PageError, WallError):
        return None
