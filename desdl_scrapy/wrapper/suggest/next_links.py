"""Finds a page's link to the next page, by its words, its markup and the numbers around it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

from desdl_scrapy.page import urls
from desdl_scrapy.page.page import Page
from desdl_scrapy.page.tree import Element, Text, ancestors, visible_text
from desdl_scrapy.wrapper import names
from desdl_scrapy.wrapper.suggest import vocabulary

_ENOUGH = 3.0
_NUMBER = re.compile(
    r"(?i)\W*(?:page|seite|p[aá]gina|第)? ?(\d{1,5})(?: ?[-–] ?(\d{1,5}))?[页頁]?\W*"
)
_ARROW = re.compile(r"[>›→⟩❯▶►▸＞〉⇒➔➜]|-+>")
_DOUBLE_ARROW = re.compile(r"»|>>|››|≫")
_PAGING = re.compile(
    r"(?i)(?:^|[^a-z])(?:p|pg|pag[a-z_]*|[a-z_]*page[a-z_]*|seite|strona|sayfa|start|offset|from|skip"
    r"|limitstart|o|or)[=/_:,-]?\d|(?:cursor|after|token)="
)
_PAGE_NUMBER = re.compile(r"(?i)(?<=[/?&])(?:paged?|pg|pagina|seite|strona)[=/-](\d{1,6})(?!\w)")
_OTHER_STEPS = re.compile(
    r"(?i)\b(?:post|article|story|entry|topic|thread|product|item|image|photo|slide|month|week|day"
    r"|year|step)\b|記事へ?\W*$"
)
_OF_PAGES = re.compile(r"(?i)\b(?:page|seite|p[aá]gina|страница|posts|entries|results)\b|[页頁]")
_VIEW_PARAMETER = re.compile(r"(?i)col\w*|limit|\w*size|per_?page|show|view|rating|stars|qty")
_NO_PAGER_NAMES = frozenset(
    {"calendar", "carousel", "slider", "slideshow", "gallery", "datepicker"}
)


class NextLink(NamedTuple):
    url: str
    element: Element


def next_link(page: Page) -> NextLink | None:
    """The evidence of all the links to one address is added up, each kind once."""
    links = list(_links(page))
    evidence: dict[str, dict[str, float]] = defaultdict(dict)
    best: dict[str, tuple[float, NextLink]] = {}
    numbered = _after_current_numbers(page, links)
    for link in links:
        if found := dict(_evidence(link, page, numbered)):
            address = urls.without_fragment(link.url)
            known = evidence[address]
            known |= {kind: each for kind, each in found.items() if each > known.get(kind, -9)}
            own = sum(found.values()) - found.get("number", 0) * 0.9
            if address not in best or own > best[address][0]:
                best[address] = own, link
    scores = {
        address: sum(found.values()) + _address_evidence(address, page.url)
        for address, found in evidence.items()
    }
    address = max(scores, key=scores.__getitem__, default="")
    return best[address][1] if address and scores[address] >= _ENOUGH else None


def _links(page: Page) -> Iterator[NextLink]:
    here = urls.without_fragment(page.url)
    for element in page.document.select("a[href], link[rel~=next i][href]"):
        url = page.resolve(written := element.attr("href") or "")
        is_page = url and urls.scheme_of(url) in ("http", "https", "file")
        if url and is_page and written[:1] != "#" and urls.without_fragment(url) != here:
            yield NextLink(url, element)


def _evidence(
    link: NextLink, page: Page, numbered: dict[Element, float]
) -> Iterator[tuple[str, float]]:
    element = link.element
    text = visible_text(element)
    image = element.select_one("img")
    source = (image.attr("src") or "") if image is not None else ""
    told = [
        element.attr("title"),
        element.attr("aria-label"),
        image.attr("alt") if image is not None else "",
    ]
    wording = text if re.search(r"\w", text) else " ".join(filter(None, told))
    own = _words(element, *element.select("*")[:3], *islice(ancestors(element), 1))
    own |= set(names.words(source.rpartition("/")[2]))
    found = {}
    if "next" in (element.attr("rel") or "").lower().split():
        found["rel"] = 2.0
    if element in numbered:
        found["number"] = numbered[element]
    if len(wording) < 40 and not vocabulary.PREVIOUS.search(wording):
        if vocabulary.NEXT.search(wording):
            found["word"] = 2.5 if len(wording.split()) <= 4 else 1.0
            if _OF_PAGES.search(wording):
                found["pages"] = 1.5
        elif vocabulary.MORE.search(wording):
            found["more"] = 1.5
        if "next" in own and not own & {"last", "prev", "previous"} and not text.isdecimal():
            found["name"] = 1.5
        if _ARROW.fullmatch(text) or (_DOUBLE_ARROW.fullmatch(text) and "last" not in own):
            found["arrow"] = 1.5 if _ARROW.fullmatch(text) else 1.0
        elif not text and "right" in own and own & {"angle", "chevron", "arrow", "caret"}:
            found["arrow"] = 1.0 if own & {"double", "last"} else 1.5
        if text and not re.search(r"\d", text) and _is_page_after(link.url, page.url):
            found["address"] = 1.5
    if not found or "disabled" in own or element.attr("aria-disabled") == "true":
        return
    yield from found.items()
    around = _words(element, *islice(ancestors(element), 4))
    if around & vocabulary.PAGER_NAMES:
        yield "pager", 1.0
    if around & _NO_PAGER_NAMES or _OTHER_STEPS.search(wording):
        yield "other", -2.5


def _words(*elements: Element) -> set[str]:
    written = (each.attr(name) or "" for each in elements for name in ("class", "id"))
    return set(names.words(" ".join(written)))


def _address_evidence(address: str, here: str) -> float:
    """A next page's address is this page's with another number. A next article's is not."""
    there, base = urlsplit(unquote(address)), urlsplit(unquote(here))
    if base.hostname and _site(there.hostname or "") != _site(base.hostname):
        return -3
    if _PAGING.search(f"{there.path}?{there.query}"):
        numbers = [re.findall(r"\d+", f"{each.path}?{each.query}") for each in (base, there)]
        changes = [int(b[:9]) - int(a[:9]) for a, b in zip(*numbers, strict=False) if a != b]
        is_same_list = len(numbers[0]) == len(numbers[1]) and len(changes) == 1
        return 2.0 if (is_same_list and changes == [1]) or numbers[1] == [*numbers[0], "2"] else 1.5
    if there.path == base.path and parse_qsl(there.query) != parse_qsl(base.query):
        raised = _raised_parameter(there.query, base.query)
        return -1.0 if _VIEW_PARAMETER.fullmatch(raised) else 1.5 if raised else 1.0
    stem = re.sub(r"(?:index)?\.\w+$|[\d/]+$", "", base.path)
    is_numbered = re.fullmatch(r"\D{0,8}\d{1,4}(?:/|\.\w+)?", there.path.removeprefix(stem))
    if is_numbered and re.findall(r"\d+", there.path) == [*re.findall(r"\d+", base.path), "2"]:
        return 2.0
    return 1.0 if is_numbered or _template(address) == _template(here) else -1.0


def _is_page_after(address: str, here: str) -> bool:
    """Whether an address is this page's with the next page number, whatever its link says."""
    (rest, number), (own_rest, own) = _split_page_number(address), _split_page_number(here)
    return rest == own_rest and number == own + 1


def _split_page_number(url: str) -> tuple[str, int]:
    found = _PAGE_NUMBER.search(url := urls.without_fragment(url))
    rest = url.replace(found[0], "", 1) if found else url
    return re.sub(r"[/?&]", "", rest), int(found[1]) if found else 1


def _raised_parameter(query: str, own_query: str) -> str:
    """The only parameter that differs from this page's, if it is a greater number."""
    own = dict(parse_qsl(own_query))
    match [(name, value) for name, value in parse_qsl(query) if value != own.get(name)]:
        case [(name, value)] if re.fullmatch(r"\d{1,9}", value + own.get(name, "")):
            return name if int(value) > int(own.get(name, 0)) else ""
    return ""


def _site(host: str) -> str:
    return re.sub(r"^(?:www|m)\.", "", host)


def _template(url: str) -> str:
    return re.sub(r"\d+", "0", urls.without_fragment(url))


def _after_current_numbers(page: Page, links: Sequence[NextLink]) -> dict[Element, float]:
    """In each row of page numbers, the link after this page's number, and how sure that is."""
    rows: dict[Element, list[NextLink]] = defaultdict(list)
    for link in links:
        if len(text := visible_text(link.element)) < 16 and _NUMBER.fullmatch(text):
            holders = (each for each in ancestors(link.element) if visible_text(each) != text)
            if (holder := next(holders, None)) is not None:
                rows[holder].append(link)
    found = {}
    for holder, row in rows.items():
        if after := _after_current(holder, row):
            # A forum lists the pages of each topic, and those have other addresses than this page.
            is_ours = _is_same_list(after[0].url, page.url)
            found[after[0].element] = after[1] - (0 if is_ours else 1.5 if len(rows) < 5 else 3)
    return found


def _is_same_list(address: str, here: str) -> bool:
    stem = re.sub(r"(?:index)?\.\w+$|(?:page\W?|p)?[\d/]+$", "", urlsplit(here).path)
    return urlsplit(address).path.startswith(re.sub(r"[\d_-]+$", "", stem))


def _after_current(holder: Element, row: Sequence[NextLink]) -> tuple[NextLink, float] | None:
    spans = {link: span for link in row if (span := _span(visible_text(link.element)))}
    starts = {span[0]: link for link, span in reversed(spans.items())}
    marked = [
        span
        for link, span in spans.items()
        if link.element.attr("aria-current")
        or _words(link.element, *(p for p in islice(ancestors(link.element), 1) if p != holder))
        & vocabulary.CURRENT_NAMES
    ]
    texts = (each.data for each in islice(holder.descendants, 300) if isinstance(each, Text))
    unlinked = [span for span in map(_span, texts) if span and span[0] not in starts]
    for _, last in marked or unlinked:
        if last + 1 in starts:
            return starts[last + 1], 2.5 if len(starts) > 1 or last == 1 else 1.5
    if not marked and not unlinked and 2 in starts and min(starts) > 0:
        return starts[2], 1.0 if 1 in starts else 1.5
    return None


def _span(text: str) -> tuple[int, int] | None:
    """A page's number, or the numbers of its first and last rows."""
    found = _NUMBER.fullmatch(text.strip()) if len(text) < 200 else None
    return found and (int(found[1]), int(found[2] or found[1]))
