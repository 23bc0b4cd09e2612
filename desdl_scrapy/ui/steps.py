"""One step of a walk: what a person does on a page, as lines of the script and as a request."""

import os
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import urlsplit

from pydantic import BaseModel

from desdl_scrapy.errors import InputError, Location, PageError
from desdl_scrapy.explore import xpaths
from desdl_scrapy.page import forms
from desdl_scrapy.page.forms.controls import kind_of
from desdl_scrapy.page.page import Page
from desdl_scrapy.page.tree import Element, visible_text
from desdl_scrapy.script.navigation import Navigator
from desdl_scrapy.script.syntax import Browser, Param
from desdl_scrapy.script.targets import Fetch, Target
from desdl_scrapy.script.template import parse_template
from desdl_scrapy.ui.recorder import Recorder, Typed, fills_of, words_of
from desdl_scrapy.ui.script_text import ScriptElement
from desdl_scrapy.ui.sources import Source

_SAMPLES_OFFERED = 2
# The first page is read already, and a pager often links to it by another address.
_AFTER_THE_FIRST = "[number(translate(., '[]()', '')) > 1]"


class FilledControl(BaseModel):
    node: int
    value: str


class RecordedStep(BaseModel):
    page: str
    node: int
    script: str
    service: str
    action: Literal["one", "all", "next"]
    path: str = ""  # of the group, for "all"
    column: str = ""  # keeps the link's text
    entries: list[FilledControl] = []
    site: str = ""
    arguments: dict[str, str] = {}  # the PARAMs that the tab knows
    arrived: str = ""  # the page that it has led to, if it is only to be written down again


@dataclass
class Move:
    """A recorded step, ready to be made. `arguments` are what was typed for the script's PARAMs."""

    target: Target
    service: str
    samples: list[str] = field(default_factory=list)  # more pages of the next one's kind
    arguments: dict[str, str] = field(default_factory=dict)
    passwords: dict[Param, str] = field(default_factory=dict)
    signs_in: bool = False


def record(step: RecordedStep, source: Source, recorder: Recorder) -> Move:
    if recorder.counts_from_zero:
        raise InputError("this script counts from 0", cure="add its steps by hand")
    page, element = source.page, source.element(step.node)
    target = _target(source, element, [])
    if step.action == "next":
        is_numbered = visible_text(element).strip("[]() ").isdecimal()
        groups = xpaths.groups_like(page, element) if is_numbered else []
        numbers = groups[0].path + _AFTER_THE_FIRST if groups else ""
        recorder.turn_page(step.service, page, element, numbers)
        return Move(target, step.service)
    column, samples = step.column.strip(), []
    # A plain link sends no control, whatever has been typed elsewhere on its page.
    typed = {} if isinstance(target, Fetch) and not target.is_form else _typed(step, source)
    if step.action == "all":
        groups = [each for each in xpaths.groups_like(page, element) if each.path == step.path]
        if not groups:
            raise InputError("these links are not on the page", cure="point at one again")
        name = "".join(filter(str.isalnum, column.title())) or "Item"
        invoke = recorder.follow_all(step.service, page, element, groups[0], name)
        samples = _addresses(page, [each for each in groups[0].members if each != element])
    else:
        name = "Results" if typed or forms.is_submit_control(element) else "Page"
        name = "SignedIn" if any(each.is_password for each in typed.values()) else name
        invoke = recorder.follow(step.service, page, element, name)
    if column:
        recorder.keep_text(invoke, column)
    move = Move(target, invoke["SERVICE"] or step.service, samples[:_SAMPLES_OFFERED])
    for each in typed.values():
        param = recorder.fill(invoke, each, target.url)
        move.arguments |= {param: each.values[0]} if param else {}
        if each.is_password:
            host = urlsplit(target.url).hostname or ""
            move.passwords[_secret(param or each.name, host)] = each.values[0]
    known = _param_values(recorder, step.arguments | move.arguments)
    for declared in recorder.params():
        if declared["SECRET"].lower() == "true" and (name := declared["NAME"]).casefold() in known:
            move.passwords[_secret(name, declared["HOSTS"])] = known[name.casefold()]
    fills = _fills(page, invoke, typed, known)
    move.target = _target(source, element, fills)
    move.signs_in = any(each.value in move.passwords.values() for each in fills)
    return move


def is_asked_again(source: Source, node: int, following: Page) -> bool:
    """Whether a form with a password was answered by that very form."""

    def fields(page: Page, control: Element) -> set[str | None]:
        form = control if control.tag == "form" else forms.form_owner(page, control)
        controls = (form or page.document).select("input:not([type=hidden i])")
        has_password = any(kind_of(each) == "password" for each in controls)
        return {each.attr("name") for each in controls} if has_password else set()

    sent = fields(source.page, source.element(node))
    passwords = following.document.select("input[type=password i]")
    return bool(sent) and any(fields(following, each) == sent for each in passwords)


def _secret(name: str, hosts: str) -> Param:
    return Param(name, None, None, True, tuple(words_of(hosts.lower())), Location("", 0))


def _target(source: Source, element: Element, fills: list[forms.Fill]) -> Target:
    navigator = Navigator(source.page, Browser.ALWAYS if source.is_rendered else Browser.AUTO)
    if (target := navigator.act(element, fills)) is None:
        raise PageError("nothing happens on a click there", cure="point at a link or a button")
    return target


def _typed(step: RecordedStep, source: Source) -> dict[str | Element, Typed]:
    """By the control's name where it has one, as in the script."""
    given = defaultdict(list)
    for entry in step.entries:
        control = source.element(entry.node)
        given[control.attr("name") or control].append((control, entry.value))
    typed: dict[str | Element, Typed] = {}
    for key, entries in given.items():
        control, name = entries[0][0], key if isinstance(key, str) else ""
        path = "" if name else xpaths.path_to(source.page, control)
        values = [value for _, value in entries]
        typed[key] = Typed(name, path, values, kind_of(control) == "password")
    return typed


def _param_values(recorder: Recorder, arguments: dict[str, str]) -> dict[str, str]:
    values = {}
    for param in recorder.params():
        name, has_default = param["NAME"], param.has("DEFAULT")
        if name in arguments or param["ENV"] in os.environ or has_default:
            standing = os.environ.get(param["ENV"], param["DEFAULT"])
            values[name.casefold()] = arguments.get(name, standing)
    return values


def _fills(
    page: Page, invoke: ScriptElement, typed: dict[str | Element, Typed], params: dict[str, str]
) -> list[forms.Fill]:
    """What was typed and, for the other controls, what a run would send."""

    def value_of(name: str) -> str:
        if name.casefold() not in params:
            raise InputError(f"the form needs a value for ${name}", cure="type it on the page")
        return params[name.casefold()]

    given = [(key, value) for key, each in typed.items() for value in each.values]
    for fill in fills_of(invoke):
        found = xpaths.select(page, fill["PATH"]) if fill["PATH"] else ()
        key = (found[0].attr("name") or found[0]) if found else fill["NAME"]
        if key and key not in typed:
            given.append((key, parse_template(fill["VALUE"]).text(value_of)))
    return [
        forms.Fill(key, None, value) if isinstance(key, str) else forms.Fill(None, key, value)
        for key, value in given
    ]


def _addresses(page: Page, links: list[Element]) -> list[str]:
    hrefs = (each.attr("href") or "" for each in links)
    targets = (page.resolve(href) or "" for href in hrefs if href[:1] not in ("", "#"))
    return [url for url in targets if url.startswith(("http:", "https:"))]
