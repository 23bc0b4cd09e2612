"""Navigate: recording a script by pointing, then checking, trying and saving it."""

import os
from contextlib import suppress
from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel

from desdl_scrapy.errors import InputError
from desdl_scrapy.explore import xpaths
from desdl_scrapy.files import read_text
from desdl_scrapy.page.tree import visible_text
from desdl_scrapy.script.arguments import bind_parameters
from desdl_scrapy.script.parser import MAX_SCRIPT_BYTES
from desdl_scrapy.script.syntax import Script, outputs
from desdl_scrapy.ui import steps
from desdl_scrapy.ui.browsing import go
from desdl_scrapy.ui.recorder import FIRST_SERVICE, Recorder
from desdl_scrapy.ui.sources import Source
from desdl_scrapy.ui.state import Desk, TheDesk
from desdl_scrapy.ui.trials import try_script
from desdl_scrapy.ui.visits import Visit
from desdl_scrapy.ui.workspace import describe_param, write_script

router = APIRouter(prefix="/api/navigate")


class Beginning(BaseModel):
    site: str
    page: str


class Pointing(BaseModel):
    page: str
    node: int


class Extraction(BaseModel):
    script: str
    service: str
    pattern: str
    key: list[str] = []


class Draft(BaseModel):
    site: str
    script: str
    arguments: dict[str, str] = {}
    replace: bool = False


@router.post("/begin")
def begin(desk: TheDesk, beginning: Beginning) -> Any:
    desk.workspace.site_file(beginning.site)
    source = desk.sources[beginning.page]
    recorder = Recorder.starting_at(
        beginning.site, _visit_of(source).first_url, is_rendered=source.is_rendered
    )
    return {"script": recorder.text, "service": FIRST_SERVICE}


@router.get("/script")
def reopen(desk: TheDesk, site: str) -> Any:
    """The text, and the first page if the script can say it with no one's help."""
    file = desk.workspace.site_file(site)
    text = read_text(file, MAX_SCRIPT_BYTES)
    with suppress(InputError):
        script = desk.workspace.parse(text.encode(), file)
        defaults = {each.name: each.default or "" for each in script.params}
        url = desk.workspace.check_start(script, file, defaults)[0]
        first = script.service(script.inits[0].service)
        return {"script": text, "url": url, "service": first.name, "isRendered": first.is_rendered}
    return {"script": text}


@router.post("/inspect")
def inspect(desk: TheDesk, pointing: Pointing) -> Any:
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
async def step(desk: TheDesk, step: steps.Step) -> Any:
    """Does it on the site and, if that works, writes it into the script."""
    source, recorder = desk.sources[step.page], Recorder(step.script)
    visit, target = _visit_of(source), steps.target_of(step, source)
    typed = steps.typed_in(step, source, recorder, target.url)
    passwords = {each.secret: each.value for each in typed if each.secret}
    visit.keep_secret(passwords, target.url)
    service, samples = steps.record(step, source, recorder, typed)
    following = desk.sources.add(await go(desk.renderer, visit, target, source))
    recorder.set_rendered(service, following.is_rendered)
    return {
        "script": recorder.text,
        "service": service,
        "page": following.describe(),
        "secrets": passwords,
        "samples": samples,
    }


@router.post("/extract")
def extract(extraction: Extraction) -> Any:
    recorder = Recorder(extraction.script)
    recorder.extract(extraction.service, extraction.pattern, extraction.key)
    return {"script": recorder.text}


@router.post("/check")
def check(desk: TheDesk, draft: Draft) -> Any:
    script = _parse(desk, draft)
    return {
        "warnings": script.warnings,
        "params": [describe_param(each) for each in script.params],
        "hasOutput": any(map(outputs, script.steps())),
    }


@router.post("/try")
def try_out(desk: TheDesk, draft: Draft) -> Any:
    file, script = desk.workspace.site_file(draft.site), _parse(desk, draft)
    desk.workspace.check_start(script, file, bind_parameters(script, draft.arguments, os.environ))
    return try_script(draft.script, file, draft.arguments, desk.trials)


@router.post("/save")
def save(desk: TheDesk, draft: Draft) -> Any:
    _parse(desk, draft)
    file = desk.workspace.site_file(draft.site)
    if file.exists() and not draft.replace:
        return {"exists": desk.workspace.shown(file)}
    write_script(file, draft.script)
    return {"file": desk.workspace.shown(file)}


def _parse(desk: Desk, draft: Draft) -> Script:
    return desk.workspace.parse(draft.script.encode(), desk.workspace.site_file(draft.site))


def _visit_of(source: Source) -> Visit:
    if source.visit is None:
        raise InputError("a saved page leads nowhere", cure="open it by its address")
    return source.visit
