"""One step of a walk: what a person does on a page, as a request and as lines of the script."""

from typing import Literal

from pydantic import BaseModel

from desdl_scrapy.errors import InputError, PageError
from desdl_scrapy.explore import xpaths
from desdl_scrapy.page import forms
from desdl_scrapy.page.forms.controls import kind_of
from desdl_scrapy.page.tree import visible_text
from desdl_scrapy.script.navigation import Navigator
from desdl_scrapy.script.syntax import Browser
from desdl_scrapy.script.targets import Target
from desdl_scrapy.ui.recorder import Recorder, Typed
from desdl_scrapy.ui.sources import Source

_SAMPLES_OFFERED = 2


class Entry(BaseModel):
    node: int
    value: str


class Step(BaseModel):
    page: str
    node: int
    script: str
    service: str
    action: Literal["one", "all", "next"]
    path: str = ""  # of the group, for "all"
    column: str = ""  # keeps each link's text
    entries: list[Entry] = []


def target_of(step: Step, source: Source) -> Target:
    fills = []
    for entry in step.entries:
        control = source.element(entry.node)
        name = control.attr("name")  # by name where it has one, as in the script
        fills.append(forms.Fill(name, None if name else control, entry.value))
    navigator = Navigator(source.page, Browser.ALWAYS if source.is_rendered else Browser.AUTO)
    if (target := navigator.act(source.element(step.node), fills)) is None:
        raise PageError("nothing happens on a click there", cure="point at a link or a button")
    return target


def typed_in(step: Step, source: Source, recorder: Recorder, form_url: str) -> list[Typed]:
    """A password is declared as a secret PARAM."""
    typed = []
    for entry in step.entries:
        control = source.element(entry.node)
        name = control.attr("name") or ""
        path = "" if name else xpaths.path_to(source.page, control)
        secret = recorder.secret(name, form_url) if kind_of(control) == "password" else ""
        typed.append(Typed(name, path, entry.value, secret))
    return typed


def record(
    step: Step, source: Source, recorder: Recorder, typed: list[Typed]
) -> tuple[str, list[str]]:
    """The service of the next page, and the addresses of a few more pages of its kind."""
    page, element = source.page, source.element(step.node)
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
