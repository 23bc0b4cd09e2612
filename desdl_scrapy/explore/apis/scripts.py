"""Writes the calls to an API as steps of a script."""

from collections.abc import Iterator, Mapping

from lxml.builder import E
from lxml.etree import _Element

from desdl_scrapy.explore.apis.calls import CallSlot
from desdl_scrapy.explore.apis.discovery import JsonApi
from desdl_scrapy.explore.apis.documents import query_of
from desdl_scrapy.explore.apis.paging import Count, Cursor, NextAddress
from desdl_scrapy.script.template import verbatim

_MARK = "DESDLVARIABLE{}X"  # stands for a variable while a call is encoded


def api_steps(api: JsonApi, start: str, categories: list[str], *, renders: bool) -> list[_Element]:
    """`categories` are paths to links on the page at `start`, which a browser may have to show."""
    steps: list[_Element] = []
    if isinstance(api.paging, Count):
        steps.append(E.PARAM(NAME="Next", DEFAULT=str(api.paging.first)))
    listing = E.SERVICE(*_rows(api), *_turn(api), NAME="List")
    if not (api.category or api.admission.needs_page):
        return [*steps, _request("INIT", api, {}), listing]
    page = E.SERVICE(NAME="Start", **({"BROWSER": "always"} if renders else {}))
    for name, path in api.admission.tokens.items():
        page.append(E.VAR(NAME=_token(name), PATH=path, REQUIRED="true"))
    if api.category:
        for path in categories:
            part = E.VAR(NAME="Category", PATH="@href", REGEX=api.category.regex)
            page.append(E.FOREACH(part, _request("INVOKE", api, {}), PATH=path))
    else:
        page.append(_request("INVOKE", api, {}))
    return [*steps, E.INIT(SERVICE="Start", URL=verbatim(start)), page, listing]


def _rows(api: JsonApi) -> Iterator[_Element]:
    yield E.VAR(NAME="Rows", JSON=query_of(api.table.keys))
    loop = E.FOREACH(FROM="$Rows")
    for name, column in api.table.columns.items():
        type = {} if column.type == "text" else {"TYPE": column.type}
        if column.divisor == 1:
            loop.append(E.VAR(NAME=name, JSON=column.query, **type))
        else:
            loop.append(E.VAR(NAME="Cents", JSON=column.query, TYPE="number"))
            loop.append(E.VAR(NAME=name, PATH=f"$Cents div {column.divisor}", **type))
    loop.append(E.EMIT(VARS=" ".join(api.table.columns)))
    yield loop


def _turn(api: JsonApi) -> Iterator[_Element]:
    match api.paging:
        case NextAddress(keys):
            source = {"JSON": query_of(keys)} if keys else {"HEADER": "Link", "REL": "next"}
            yield E.VAR(NAME="Next", **source)
            yield E.INVOKE(*_headers(api), SERVICE="List", URL="$Next")
        case Cursor(slot, keys, has_more):
            if has_more:
                yield E.VAR(NAME="More", JSON=query_of(has_more))
            cursor = E.VAR(NAME="Next", JSON=query_of(keys))
            turn = _request("INVOKE", api, {slot: "Next"})
            yield E.IF(cursor, turn, TEST="$More" if has_more else "$Rows")
        case Count(slot, _, step, total=()):
            count = E.VAR(NAME="Next", PATH=f"$Next + {step}", TYPE="integer")
            yield E.IF(count, _request("INVOKE", api, {slot: "Next"}), TEST="$Rows")
        case Count() as paging:
            yield from _every_page(api, paging)


def _every_page(api: JsonApi, paging: Count) -> Iterator[_Element]:
    """The first page knows the total, and so asks for all the others at once."""
    is_offset = paging.step > 1 and paging.per_page > 1
    last = (
        "$Total" if is_offset or paging.per_page == 1 else f"ceiling($Total div {paging.per_page})"
    )
    if paging.step > 1 and not is_offset:
        last += f" * {paging.step}"
    last += "" if paging.first else " - 1"
    loop = E.FOREACH(
        _request("INVOKE", api, {paging.slot: "Next"}),
        NAME="Next",
        RANGE=f"{paging.first + paging.step}..$Last",
        **({"STEP": str(paging.step)} if paging.step > 1 else {}),
    )
    yield E.IF(
        E.VAR(NAME="Total", JSON=query_of(paging.total), TYPE="integer", REQUIRED="true"),
        E.VAR(NAME="Last", PATH=last, TYPE="integer"),
        loop,
        TEST=f"$Next = {paging.first}",
    )


def _request(tag: str, api: JsonApi, variables: Mapping[CallSlot, str]) -> _Element:
    """A step that makes the call, with variables in some of its slots."""
    variables = {**variables, **({api.category.slot: "Category"} if api.category else {})}
    call = api.call
    for slot, name in variables.items():
        call = call.with_value(slot, _MARK.format(name))

    def written(text: str, around: str = "") -> str:
        for name in variables.values():
            text = text.replace(f"{around}{_MARK.format(name)}{around}", f"${{{name}}}")
        return text

    step: _Element = E(tag, *_headers(api), SERVICE="List", URL=written(verbatim(call.url)))
    if call.body_type:
        text = written(call.body_text, around='"' if call.body_type == "json" else "")
        step.append(E.BODY(text, TYPE=call.body_type))
    return step


def _headers(api: JsonApi) -> Iterator[_Element]:
    for name, value in api.admission.headers.items():
        yield E.HEADER(NAME=name, VALUE=verbatim(value))
    for name in api.admission.tokens:
        yield E.HEADER(NAME=name, VALUE=f"${_token(name)}")


def _token(header: str) -> str:
    return "".join(filter(str.isalpha, header.title()))
