"""Navigate: recording a script by pointing, then checking, trying and saving it."""

import os
from contextlib import suppress
from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel

from desdl_scrapy.errors import InputError
from desdl_scrapy.explore import xpaths
from desdl_scrapy.page.tree import visible_text
from desdl_scrapy.script.arguments import bind_parameters
from desdl_scrapy.script.secrets import Secrets
from desdl_scrapy.script.syntax import Script, outputs
from desdl_scrapy.script.targets import Fetch, Target
from desdl_scrapy.ui import steps
from desdl_scrapy.ui.browsing import go, page_in_sitemap
from desdl_scrapy.ui.client import PersonClient
from desdl_scrapy.ui.late_content import scroll_for_more, wait_for_more
from desdl_scrapy.ui.recorder import FIRST_SERVICE, Recorder
from desdl_scrapy.ui.saving import ColumnChanges
from desdl_scrapy.ui.script_files import encoded, read_script, version_of, write_script
from desdl_scrapy.ui.sources import Source
from desdl_scrapy.ui.state import Desk, TheDesk
from desdl_scrapy.ui.trials import try_script
from desdl_scrapy.ui.workspace import describe_param

router = APIRouter(prefix="/api/navigate")


class Beginning(BaseModel):
    site: str
    page: str


class PointedLink(BaseModel):
    page: str
    node: int


class Stop(BaseModel):
    """A page of the walk, and the service that reads it."""

    script: str
    service: str
    page: str
    site: str = ""
    arguments: dict[str, str] = {}


class Showing(Stop):
    render: bool


class PatternUse(ColumnChanges):
    script: str
    pattern: str
    service: str = ""  # none: only the EXTRACTs that the script has are changed
    replacing: str = ""
    is_rendered: bool = False


class ScriptDraft(BaseModel):
    site: str
    script: str
    arguments: dict[str, str] = {}
    replace: bool = False
    version: str = ""  # of the file as it was opened or last saved


@router.post("/begin")
def begin(desk: TheDesk, beginning: Beginning) -> Any:
    desk.workspace.site_file(beginning.site)
    source = desk.sources[beginning.page]
    recorder = Recorder.starting_at(beginning.site, _client_of(source).first_url)
    recorder.set_rendered(FIRST_SERVICE, source.is_rendered)
    return {"script": recorder.text, "service": FIRST_SERVICE}


@router.get("/script")
def reopen(desk: TheDesk, site: str) -> Any:
    """The text and, if it can be told without arguments, the address of the first page."""
    file = desk.workspace.site_file(site)
    text = read_script(file)
    opened = {"script": text, "version": version_of(file)}
    with suppress(InputError):
        bound = desk.workspace.bind(text, file, {})
        if bound.first:
            init, fetch, _ = bound.first[0]
            url = Secrets(bound.script.params, bound.parameters, []).redact(fetch.url)
            first = bound.script.service(init.service)
            return opened | {"url": url, "service": first.name, "isRendered": first.is_rendered}
    return opened


@router.post("/open")
async def open_first_page(desk: TheDesk, draft: ScriptDraft) -> Any:
    """Begins a walk where a run of the script begins, and as it does."""
    file = desk.workspace.site_file(draft.site)
    bound = desk.workspace.bind(draft.script, file, draft.arguments)
    if not bound.first:
        raise InputError("the script names no first page", cure="give it an INIT with a URL")
    init, fetch, _ = min(bound.first, key=lambda each: each.init.is_sitemap)
    client = PersonClient(fetch.url, desk.workspace.settings)
    client.imitate(bound)
    if init.is_sitemap:
        fetch = await page_in_sitemap(client, fetch, init)
    source = await _go(desk, client, Recorder(draft.script), init.service, fetch)
    return {"service": init.service, "page": desk.sources.add(source).describe()}


@router.post("/inspect")
def inspect(desk: TheDesk, pointing: PointedLink) -> Any:
    source = desk.sources[pointing.page]
    element = xpaths.clickable(source.element(pointing.node))
    label = visible_text(element) or element.attr("value") or element.attr("aria-label")
    return {
        "node": source.numbers[element],
        "label": label or f"<{element.tag}>",
        "groups": [
            {"path": group.path, "nodes": [source.numbers[each] for each in group.members]}
            for group in xpaths.groups_like(source.page, element)
            if len(group.members) > 1
        ],
    }


@router.post("/step")
async def step(desk: TheDesk, step: steps.RecordedStep) -> Any:
    """Does it on the site and, if that works, writes it into the script."""
    source, recorder = desk.sources[step.page], Recorder(step.script)
    client, move = _walker(desk, step), steps.record(step, source, recorder)
    client.keep_secret(move.passwords)
    if step.arrived:
        following = desk.sources[step.arrived]
    else:
        following = await _go(desk, client, recorder, move.service, move.target, source)
    if following.is_rendered:
        recorder.set_rendered(move.service, True)
    is_refused = move.signs_in and steps.is_asked_again(source, step.node, following.page)
    if is_refused:
        following.notes.append("The site asks for the password again, so nothing was recorded.")
    return {
        "script": step.script if is_refused else recorder.text,
        "service": step.service if is_refused else move.service,
        "page": desk.sources.add(following).describe(),
        "secrets": {} if is_refused else move.arguments,
        "samples": move.samples,
        "isRefused": is_refused,
    }


@router.post("/show")
async def show(desk: TheDesk, showing: Showing) -> Any:
    """Opens the page again, with or without its scripts, and has a run do the same."""
    source, recorder = desk.sources[showing.page], Recorder(showing.script)
    recorder.set_rendered(showing.service, showing.render)
    again = Fetch(source.page.url)
    shown = await go(desk.renderer, _walker(desk, showing), again, render=showing.render)
    return _shown_again(desk, recorder, shown)


@router.post("/wait")
async def wait(desk: TheDesk, stop: Stop) -> Any:
    """Waits until the page shows more, and has a run wait for the same."""
    client, recorder = _walker(desk, stop), Recorder(stop.script)
    recorder.set_rendered(stop.service, True)
    page, path = await wait_for_more(desk.renderer, client, desk.sources[stop.page].page)
    recorder.service(stop.service)["WAIT"] = path
    return _shown_again(desk, recorder, Source(page, client, is_rendered=True))


@router.post("/scroll")
async def scroll(desk: TheDesk, stop: Stop) -> Any:
    """Scrolls until the page shows more, and has a run scroll to its end."""
    client, recorder = _walker(desk, stop), Recorder(stop.script)
    page, path = await scroll_for_more(desk.renderer, client, desk.sources[stop.page].page)
    recorder.scroll(stop.service, path)
    return _shown_again(desk, recorder, Source(page, client, is_rendered=True))


@router.post("/pattern")
def pattern_of(stop: Stop) -> Any:
    """The file of the pattern that reads this page, if one does."""
    recorder = Recorder(stop.script)
    step = recorder.service(stop.service).find("EXTRACT")
    return {"pattern": step["PATTERN"], "key": recorder.key_of(step["PATTERN"])} if step else {}


@router.post("/extract")
def extract(use: PatternUse) -> Any:
    recorder = Recorder(use.script)
    if use.service:
        recorder.extract(use.service, use.pattern, replacing=use.replacing)
        if use.is_rendered:
            recorder.set_rendered(use.service, True)
    use.apply(recorder, use.pattern)
    return {"script": recorder.text}


@router.post("/check")
def check(desk: TheDesk, draft: ScriptDraft) -> Any:
    script = _parse(desk, draft)
    return {
        "warnings": script.warnings,
        "params": [describe_param(each) for each in script.params],
        "hasOutput": any(map(outputs, script.steps())),
    }


@router.post("/try")
def try_out(desk: TheDesk, draft: ScriptDraft) -> Any:
    file, script = desk.workspace.site_file(draft.site), _parse(desk, draft)
    desk.workspace.check_start(script, file, bind_parameters(script, draft.arguments, os.environ))
    return try_script(draft.script, file, draft.arguments, desk.trials)


@router.post("/save")
def save(desk: TheDesk, draft: ScriptDraft) -> Any:
    _parse(desk, draft)
    file = desk.workspace.site_file(draft.site)
    if file.exists() and not draft.replace and draft.version != version_of(file):
        return {"exists": desk.workspace.shown(file)}
    write_script(file, draft.script)
    return {"file": desk.workspace.shown(file), "version": version_of(file)}


def _shown_again(desk: Desk, recorder: Recorder, source: Source) -> dict[str, Any]:
    return {"script": recorder.text, "page": desk.sources.add(source).describe()}


def _parse(desk: Desk, draft: ScriptDraft) -> Script:
    return desk.workspace.parse(encoded(draft.script), desk.workspace.site_file(draft.site))


async def _go(
    desk: Desk,
    client: PersonClient,
    recorder: Recorder,
    service: str,
    target: Target,
    origin: Source | None = None,
) -> Source:
    """Opens the target as a run of `service` would: rendered or not, and after its WAIT."""
    render, wait = recorder.rendering(service), recorder.service(service)["WAIT"]
    return await go(desk.renderer, client, target, origin, render=render, wait=wait)


def _walker(desk: Desk, stop: Stop | steps.RecordedStep) -> PersonClient:
    """The page's client, with what the script now says of requests."""
    client = _client_of(desk.sources[stop.page])
    with suppress(InputError):  # the editor shows what is wrong with the script
        file = desk.workspace.site_file(stop.site)
        client.imitate(desk.workspace.bind(stop.script, file, stop.arguments))
    return client


def _client_of(source: Source) -> PersonClient:
    if source.client is None:
        raise InputError("a saved page leads nowhere", cure="open it by its address")
    return source.client
