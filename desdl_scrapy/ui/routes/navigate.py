"""Navigate: recording a script by pointing, then checking, trying and saving it."""

import os
import secrets
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, Literal

from fastapi import APIRouter
from pydantic import BaseModel

from desdl_scrapy.errors import InputError, PageError
from desdl_scrapy.files import read_text, writing
from desdl_scrapy.page import forms
from desdl_scrapy.page.forms.controls import kind_of
from desdl_scrapy.page.tree import Element, visible_text
from desdl_scrapy.script.arguments import bind_parameters
from desdl_scrapy.script.navigation import Navigator
from desdl_scrapy.script.parser import MAX_SCRIPT_BYTES
from desdl_scrapy.script.syntax import Browser, Param, Script, outputs
from desdl_scrapy.script.targets import Target
from desdl_scrapy.tables.repository import read_repository
from desdl_scrapy.ui import xpaths
from desdl_scrapy.ui.processes import Crawl
from desdl_scrapy.ui.recorder import FIRST_SERVICE, Recorder, Typed
from desdl_scrapy.ui.schemes import Heading
from desdl_scrapy.ui.sources import Source
from desdl_scrapy.ui.state import Desk, TheDesk
from desdl_scrapy.ui.visits import Visit

router = APIRouter(prefix="/api/navigate")

TRIAL_PAGES = 10
TRIAL_SECONDS = 90
_RECORDS_SHOWN = 100
_SAMPLES_OFFERED = 2


class Beginning(BaseModel):
    site: str
    page: str


class Pointing(BaseModel):
    page: str
    node: int


class Entry(BaseModel):
    node: int
    value: str


class Step(Pointing):
    script: str
    service: str
    action: Literal["one", "all", "next"]
    path: str = ""  # of the group, for "all"
    column: str = ""  # keeps each link's text
    entries: list[Entry] = []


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
        return {"script": text, "url": url, "service": script.inits[0].service}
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
async def step(desk: TheDesk, step: Step) -> Any:
    """Does it on the site and, if that works, writes it into the script."""
    source, recorder = desk.sources[step.page], Recorder(step.script)
    visit, element = _visit_of(source), source.element(step.node)
    entries = [(source.element(each.node), each.value) for each in step.entries]
    fills = [_fill(*each) for each in entries]
    if (target := _target(source, element, fills)) is None:
        raise PageError("nothing happens on a click there", cure="point at a link or a button")
    typed = [_typed(recorder, source, *each, target.url) for each in entries]
    passwords = {each.secret: each.value for each in typed if each.secret}
    visit.keep_secret(passwords, target.url)
    service, samples = _record(recorder, source, element, step, typed)
    following = desk.sources.add(await visit.go(target, source))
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
    """Crawls a few pages and stores nothing. The saved script is left as it is."""
    file, script = desk.workspace.site_file(draft.site), _parse(desk, draft)
    desk.workspace.check_start(script, file, bind_parameters(script, draft.arguments, os.environ))
    copy = file.with_name(f".trial-{secrets.token_hex(4)}.desdl")  # beside its patterns
    feed = copy.with_suffix(".jsonl")
    try:
        _write(copy, draft.script)
        settings = {"DESDL_DB": "none", "DESDL_LIMIT": TRIAL_PAGES, "DESDL_TRACE": True}
        desk.trials.add(crawl := Crawl(copy, draft.arguments, settings, feed))
        crawl.finish(TRIAL_SECONDS)
        desk.trials.discard(crawl)
        records = read_repository(feed) if feed.exists() else None
        log = crawl.log.replace(copy.name, file.name).splitlines()
        return {
            "isGood": crawl.exit_code == 0,
            "count": sum(1 for _ in records or ()),
            "objects": list(islice(records or (), _RECORDS_SHOWN)),
            "scheme": records and Heading.of(records.scheme),
            "trace": [line.removeprefix("NOTICE: ") for line in log if feed.name not in line],
        }
    finally:
        copy.unlink(missing_ok=True)
        feed.unlink(missing_ok=True)
        with suppress(OSError):
            file.parent.rmdir()  # if the trial made it


@router.post("/save")
def save(desk: TheDesk, draft: Draft) -> Any:
    file, script = desk.workspace.site_file(draft.site), _parse(desk, draft)
    if file.exists() and not draft.replace:
        return {"exists": desk.workspace.shown(file)}
    _write(file, draft.script)
    return {"file": desk.workspace.shown(file), "name": script.name}


def describe_param(param: Param) -> dict[str, Any]:
    return {
        "name": param.name,
        "default": None if param.secret else param.default,
        "isSecret": param.secret,
        "env": param.env,
        "isNeeded": param.default is None and (param.env or "") not in os.environ,
    }


def _parse(desk: Desk, draft: Draft) -> Script:
    return desk.workspace.parse(draft.script.encode(), desk.workspace.site_file(draft.site))


def _write(file: Path, text: str) -> None:
    with writing(file) as out:
        out.write(text.encode())


def _visit_of(source: Source) -> Visit:
    if source.visit is None:
        raise InputError("a saved page leads nowhere", cure="open it by its address")
    return source.visit


def _target(source: Source, element: Element, fills: list[forms.Fill]) -> Target | None:
    browser = Browser.ALWAYS if source.is_rendered else Browser.AUTO
    return Navigator(source.page, browser).act(element, fills)


def _fill(control: Element, value: str) -> forms.Fill:
    """By name where it has one, as the script will."""
    name = control.attr("name")
    return forms.Fill(name, None if name else control, value)


def _typed(recorder: Recorder, source: Source, control: Element, value: str, url: str) -> Typed:
    name = control.attr("name") or ""
    path = "" if name else xpaths.path_to(source.page, control)
    is_password = kind_of(control) == "password"
    return Typed(name, path, value, recorder.secret(name, url) if is_password else "")


def _record(
    recorder: Recorder, source: Source, element: Element, step: Step, typed: list[Typed]
) -> tuple[str, list[str]]:
    """The service of the next page, and the addresses of a few more pages of its kind."""
    page = source.page
    if step.action == "next":
        is_numbered = visible_text(element).strip("[]() ").isdecimal()
        groups = xpaths.groups_like(page, element) if is_numbered else []
        path = groups[0].path if groups else xpaths.path_to(page, element)
        recorder.turn_page(step.service, path, is_numbered=is_numbered)
        return step.service, []
    if step.action == "one":
        is_form = bool(typed) or forms.is_submit_control(element)
        name = (
            "SignedIn" if any(each.secret for each in typed) else "Results" if is_form else "Page"
        )
        return recorder.follow(step.service, xpaths.path_to(page, element), name, typed), []
    groups = [each for each in xpaths.groups_like(page, element) if each.path == step.path]
    if not groups:
        raise InputError("these links are not on the page", cure="point at one again")
    links = (each.attr("href") or "" for each in groups[0].members if each != element)
    targets = (page.resolve(link) or "" for link in links if link[:1] not in ("", "#"))
    samples = [url for url in targets if url.startswith(("http:", "https:"))]
    name = "".join(filter(str.isalnum, step.column.title())) or "Item"
    service = recorder.follow_all(step.service, step.path, name, step.column.strip())
    return service, samples[:_SAMPLES_OFFERED]
