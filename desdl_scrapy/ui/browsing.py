"""Where an address or a click leads a person, with scripts run where the page needs them."""

import re
from itertools import islice

from desdl_scrapy.errors import InputError, PageError
from desdl_scrapy.explore.walls import wall_of
from desdl_scrapy.page import urls
from desdl_scrapy.page.page import Page
from desdl_scrapy.page.paths import Path
from desdl_scrapy.page.sitemaps import read_sitemap
from desdl_scrapy.page.tree import visible_text
from desdl_scrapy.script.syntax import Init
from desdl_scrapy.script.targets import Click, Fetch, Target, source_headers
from desdl_scrapy.script.variables import MAX_REGEX_SECONDS
from desdl_scrapy.ui.client import PersonClient
from desdl_scrapy.ui.rendering import Renderer
from desdl_scrapy.ui.sources import Source
from desdl_scrapy.web.messages import HttpRequest

MAX_SCRIPTED_REDIRECTS = 10
MAX_SITEMAPS = 10
# A page with scripts and fewer characters than this may be a shell that they fill.
SPARSE_TEXT = 600

_READABLE = re.compile(r"|text/.*|.*(xml|json|javascript)")
_SCRIPTS = "script:not([type*=json])"
_WORDLESS = "img, input"
_EMPTY_MOUNTS = ":is(main, tbody, #app, #root, #__next, #__nuxt, app-root):empty"


def web_address(typed: str) -> str:
    typed = typed.strip()
    is_local = typed.startswith(("localhost", "127."))
    url = urls.resolve(typed if "://" in typed else f"http{'' if is_local else 's'}://{typed}")
    if url is None or urls.scheme_of(url) not in ("http", "https"):
        raise InputError(f'"{typed[:200]}" is not a web address', cure="start it with https://")
    return url


async def go(
    renderer: Renderer,
    client: PersonClient,
    target: Target,
    origin: Source | None = None,
    *,
    render: bool | None = None,
    wait: str = "",
) -> Source:
    """With `render` unset, a page's scripts run if they add text. `wait` is a service's WAIT."""
    source = await _arrive(renderer, client, target, origin, True if wait else render)
    if wait:
        path = Path(wait)
        shown = await renderer.show(
            client, source.page, until=lambda page: path.holds(page, page.document, lambda _: [])
        )
        source = Source(shown, client, is_rendered=True) if isinstance(shown, Page) else source
    source.notes += await _notes(client, target.url, source.page)
    return source


async def page_in_sitemap(client: PersonClient, sitemap: Fetch, init: Init) -> Fetch:
    """The first page that the INIT would run its service on."""
    waiting = [sitemap]
    for fetch in islice(waiting, MAX_SITEMAPS):
        page = await client.fetch(_request_for(fetch, None))
        for entry in read_sitemap(page):
            url = urls.resolve(entry.reference, page.url)
            if url and entry.is_sitemap:
                waiting.append(Fetch(url))
            elif url and (init.match is None or init.match.search(url, timeout=MAX_REGEX_SECONDS)):
                return Fetch(url)
    cause = f"no page for {init.service} is in the first {MAX_SITEMAPS} files of this sitemap"
    raise PageError(cause, at=init.at, cure="check MATCH, or open a page in Teach")


async def _arrive(
    renderer: Renderer,
    client: PersonClient,
    target: Target,
    origin: Source | None,
    render: bool | None,
) -> Source:
    if isinstance(target, Click):
        assert origin is not None
        outcome = await renderer.show(client, origin.page, target.gesture)
        if isinstance(outcome, Page):
            return Source(outcome, client, is_rendered=origin.is_rendered)
        request = outcome
    else:
        request = _request_for(target, origin)
    return await _load(renderer, client, request, render)


async def _notes(client: PersonClient, asked: str, page: Page) -> list[str]:
    notes = []
    if not _amount_of_text(page) and page.document.select_one(_WORDLESS) is None:
        notes.append("This page is blank. The site may keep its content from crawlers.")
    if wall_of(page) == "a block page":
        notes.append("This looks like a block page, and a run is likely to be given the same.")
    for url in dict.fromkeys((asked, page.url)):
        if await client.is_forbidden_by_robots(url):
            notes.append(
                f"The site’s robots.txt forbids {client.redact(url)}, so a run will not fetch it. "
                "With the site’s permission, give the script "
                '<SETTING NAME="ROBOTSTXT_OBEY" VALUE="False"/>.'
            )
            break
    return notes


def _request_for(target: Fetch, origin: Source | None) -> HttpRequest:
    headers = source_headers(origin.page.url, target) if origin else {}
    if target.content_type:
        headers["content-type"] = target.content_type
    return HttpRequest(target.url, target.method, target.body, headers | dict(target.headers))


async def _load(
    renderer: Renderer, client: PersonClient, request: HttpRequest, render: bool | None
) -> Source:
    for _ in range(MAX_SCRIPTED_REDIRECTS):
        plain = await client.fetch(request)
        if not _READABLE.fullmatch(plain.media_type):
            cause = f"is {plain.media_type}, not a web page"
            raise PageError(cause, at=client.redact(plain.url), cure="check the address")
        if render is False or plain.is_xml or not (render or _may_need_script(plain, client)):
            return Source(plain, client)
        try:
            outcome = await renderer.show(client, plain)
        except PageError as error:
            if render:
                raise
            return Source(plain, client, notes=[f"Its scripts were not run: {error}"])
        if isinstance(outcome, Page):
            is_longer = _amount_of_text(outcome) >= 1.1 * _amount_of_text(plain) + 10
            is_other = visible_text(outcome.document) != visible_text(plain.document)
            is_needed = render or is_longer or (client.has_storage and is_other)
            return Source(outcome, client, is_rendered=True) if is_needed else Source(plain, client)
        # A run needs a browser to be sent on by a script, and will then render what follows too.
        request, render = outcome, True
    raise PageError("its scripts redirect without end", at=client.redact(request.url))


def _may_need_script(page: Page, client: PersonClient) -> bool:
    document = page.document
    if document.select_one(_SCRIPTS) is None:
        return False
    is_sparse = _amount_of_text(page) < SPARSE_TEXT
    return client.has_storage or is_sparse or document.select_one(_EMPTY_MOUNTS) is not None


def _amount_of_text(page: Page) -> int:
    return len(visible_text(page.document))
