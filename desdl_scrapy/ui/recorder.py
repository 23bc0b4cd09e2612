"""Writes what a person does on a page into a script. A step that it has is not added again."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from urllib.parse import urlsplit

from desdl_scrapy.errors import InputError
from desdl_scrapy.explore import xpaths
from desdl_scrapy.page.page import Page
from desdl_scrapy.page.tree import Element
from desdl_scrapy.project import SITE_FILE
from desdl_scrapy.script.markup import parse_markup
from desdl_scrapy.script.parser import counts_from_zero
from desdl_scrapy.script.template import parse_template, verbatim
from desdl_scrapy.ui.destinations import destination, destinations, loop_of
from desdl_scrapy.ui.script_files import encoded
from desdl_scrapy.ui.script_text import ScriptElement

FIRST_SERVICE = "Start"

_new = ScriptElement.new


@dataclass(frozen=True)
class Typed:
    """A control, by its name or else its path, and the texts that it is given."""

    name: str
    path: str
    values: Sequence[str]
    is_password: bool = False


class Recorder:
    def __init__(self, text: str) -> None:
        self._root = ScriptElement.parse(text)

    @classmethod
    def starting_at(cls, site: str, url: str) -> "Recorder":
        recorder = cls("<DESDL/>\n")
        recorder._root["NAME"] = site
        recorder.entrance(url)
        return recorder

    @property
    def text(self) -> str:
        return str(self._root)

    @property
    def counts_from_zero(self) -> bool:
        return counts_from_zero(parse_markup(encoded(self.text), SITE_FILE))

    def service(self, name: str) -> ScriptElement:
        if (service := self._root.find("SERVICE", NAME=name)) is None:
            cure = "give the service its name back, or undo the edit"
            raise InputError(f"the script has no service {name} for this page", cure=cure)
        return service

    def entrance(self, url: str) -> str:
        """The service that a first address runs. One that the script lacks is added."""
        if known := self._root.find("INIT", URL=verbatim(url)):
            return known["SERVICE"]
        name = self._new_service(FIRST_SERVICE)
        self._root.add(_new("INIT", SERVICE=name, URL=verbatim(url)), self._root.find("SERVICE"))
        return name

    def rendering(self, service: str) -> bool | None:
        """Whether a run gives the service's pages to a browser. None: the script does not say."""
        block = self.service(service)
        said = (block["BROWSER"] or self._root["BROWSER"]).lower()
        is_implied = bool(block["WAIT"] or self.scrolling(service))
        return is_implied or {"always": True, "never": False}.get(said)

    def set_rendered(self, service: str, is_rendered: bool) -> None:
        block = self.service(service)
        if is_rendered != bool(self.rendering(service)):
            del block["WAIT"], block["BROWSER"]
            if scrolling := self.scrolling(service):
                scrolling.remove()
        if is_rendered != bool(self.rendering(service)):  # by the script's own BROWSER, or none
            block["BROWSER"] = "always" if is_rendered else "auto"

    def scrolling(self, service: str) -> ScriptElement | None:
        steps = self.service(service).find_all("INVOKE")
        return next((each for each in steps if each["SCROLL"]), None)

    def scroll(self, service: str, path: str) -> None:
        """Has the service read its page again after each scroll."""
        self.set_rendered(service, True)
        step = self.scrolling(service) or self._add(service, _new("INVOKE", SERVICE=service))
        step["SCROLL"] = path

    def step_to(self, service: str, page: Page, element: Element) -> ScriptElement | None:
        """The service's INVOKE that clicks this element, however its path is spelt."""
        steps = self.service(service).find_all("INVOKE")
        wanted = destination(page, element)
        return next((each for each in steps if wanted in destinations(each, page)), None)

    def follow(self, service: str, page: Page, element: Element, name: str) -> ScriptElement:
        return self.step_to(service, page, element) or self._add(
            service,
            _new("INVOKE", SERVICE=self._new_service(name), PATH=xpaths.path_to(page, element)),
        )

    def follow_all(
        self, service: str, page: Page, element: Element, group: xpaths.Group, name: str
    ) -> ScriptElement:
        """A step that follows only some of the group is widened to all of it."""
        known = self.step_to(service, page, element)
        wanted = {destination(page, each) for each in group.members}
        if known and wanted <= destinations(known, page):
            return known
        if known and (loop := loop_of(known)) and loop["PATH"] and known["PATH"] in (".", "@href"):
            loop["PATH"] = group.path
            return known
        following = known["SERVICE"] if known else self._new_service(name)
        loop = self._add(service, _new("FOREACH", PATH=group.path))
        if known and not loop_of(known):
            known.remove()
        return loop.add(_new("INVOKE", SERVICE=following, PATH="."))

    def turn_page(self, service: str, page: Page, element: Element, numbers: str = "") -> None:
        """`numbers` is the path to a numbered pager's links, which are all followed."""
        block = self.service(service)
        known = self.step_to(service, page, element)
        if known and known["SERVICE"].casefold() == service.casefold():
            return
        if known and not loop_of(known):
            known.remove()  # it was recorded as a page of another kind
            self._drop_if_unused(known["SERVICE"])
        if numbers:
            block.add(_new("FOREACH", PATH=numbers)).add(_new("INVOKE", SERVICE=service, PATH="."))
        else:
            block.add(_new("INVOKE", SERVICE=service, PATH=xpaths.path_to(page, element)))

    def keep_text(self, step: ScriptElement, column: str) -> None:
        """Gives the text of the link that a step follows to a column."""
        assert step.parent
        path = step["PATH"].removesuffix("@href").rstrip("/") or "."
        known = step.parent.find("VAR", PATH=path)
        if known and self.text.casefold().count(known["NAME"].casefold()) == 1:  # nothing uses it
            known["NAME"] = column
        if not step.parent.find("VAR", NAME=column):
            step.parent.add(_new("VAR", NAME=column, PATH=path), next(iter(fills_of(step)), step))

    def fill(self, step: ScriptElement, typed: Typed, form_url: str) -> str:
        """Corrects or adds a control's FORMPARAMs. Returns the PARAM that fills it, if one does."""
        assert step.parent
        control = {"NAME": typed.name} if typed.name else {"PATH": typed.path}
        known = [each for each in fills_of(step) if all(each[k] == control[k] for k in control)]
        if known and parse_template(known[0]["VALUE"]).variables:
            param = self._root.find("PARAM", NAME=known[0]["VALUE"].strip("${}"))
            return param["NAME"] if param else ""
        secret = self._secret(typed.name, form_url) if typed.is_password else ""
        values = [f"${secret}"] if secret else list(map(verbatim, typed.values))
        for each in known[len(values) :]:
            each.remove()
        known += [step.parent.add(_new("FORMPARAM", **control), step) for _ in values[len(known) :]]
        for each, value in zip(known, values, strict=False):
            each["VALUE"] = value
        return secret

    def params(self) -> list[ScriptElement]:
        return list(self._root.find_all("PARAM"))

    @property
    def has_output(self) -> bool:
        return any(self._root.find(tag) for tag in ("EXTRACT", "EMIT", "VAR"))

    def services_with(self, pattern: str) -> list[str]:
        services = self._root.find_all("SERVICE")
        return [each["NAME"] for each in services if each.find("EXTRACT", PATTERN=pattern)]

    def extraction(self, pattern: str) -> ScriptElement | None:
        return self._root.find("EXTRACT", PATTERN=pattern)

    def extract(self, service: str, pattern: str, *, replacing: str = "") -> ScriptElement:
        block = self.service(service)
        step = block.find("EXTRACT", PATTERN=pattern) or block.find("EXTRACT", PATTERN=replacing)
        step = step or self._add(service, _new("EXTRACT"))
        step["PATTERN"] = pattern
        return step

    def key_of(self, pattern: str) -> list[str]:
        step = self.extraction(pattern)
        return words_of(self._key_holder(step)["KEY"]) if step else []

    def set_columns(
        self, pattern: str, key: Sequence[str] | None, renamed: Mapping[str, str]
    ) -> None:
        """Makes the script follow a pattern's new names, and its new key if one is given."""
        names = {old.casefold(): new for old, new in renamed.items()}
        steps = list(self._root.find_all("EXTRACT", PATTERN=pattern))
        holders = [self._key_holder(each) for each in steps]
        lists = {*((each, "KEY") for each in holders), *((each, "REQUIRED") for each in steps)}
        for element, attribute in lists:
            former = words_of(element[attribute])
            words = [names.get(each.casefold(), each) for each in former]
            if attribute == "KEY" and key is not None and set(key) != set(words):
                words = list(key)
            if not words:
                del element[attribute]
            elif words != former:
                element[attribute] = " ".join(words)

    def choose_variables(self, names: Mapping[str, str], key: Sequence[str]) -> None:
        """Keeps only these of the EMIT's variables, under their new names, which `key` uses too."""
        emit = self._root.find("EMIT")
        assert emit
        assert emit.parent
        listed = words_of(emit["VARS"])
        variables = list(emit.parent.find_all("VAR"))
        # A variable that is not listed is a step on the way to a column.
        helpers = {each["NAME"].casefold() for each in variables if each["NAME"] not in listed}
        for name in (each for each in names.values() if each.casefold() in helpers):
            raise InputError(f'the script uses "{name}" for something else', cure="rename it")
        for each in variables:
            if each["NAME"] in names:
                each["NAME"] = names[each["NAME"]]
            elif each["NAME"] in listed:
                each.remove()
        emit["VARS"] = " ".join(names[each] for each in listed if each in names)
        if not key:
            del self._root["KEY"]
        elif set(key) != set(words_of(self._root["KEY"])):
            self._root["KEY"] = " ".join(key)

    def _key_holder(self, step: ScriptElement) -> ScriptElement:
        is_main_table = step["TABLE"] in ("", self._root["NAME"])
        return self._root if self._root["KEY"] and is_main_table and not step["KEY"] else step

    def _secret(self, control: str, form_url: str) -> str:
        """Declares the PARAM for a password, and returns its name."""
        name = control if re.fullmatch(r"[A-Za-z]\w*", control) else "password"
        if self._root.find("PARAM", NAME=name) is None:
            variable = re.sub(r"\W+", "_", f"{self._root['NAME']}_{name}").upper()
            param = _new("PARAM", NAME=name, ENV=variable.lstrip("_0123456789"), SECRET="true")
            starts = {urlsplit(each["URL"]).hostname for each in self._root.find_all("INIT")}
            if (host := urlsplit(form_url).hostname) and host not in starts:
                param["HOSTS"] = host
            self._root.add(param, self._root.find("INIT"))
        return name

    def _add(self, service: str, step: ScriptElement) -> ScriptElement:
        """Before the turn to the next page, so that the script reads in the order of the work."""
        block = self.service(service)
        pager = block.find("INVOKE", SERVICE=service)
        is_last = pager is None or pager.parent is not block or block.find("FORMPARAM")
        return block.add(step, None if is_last else pager)

    def _new_service(self, name: str) -> str:
        choices = (f"{name}{number if number > 1 else ''}" for number in count(1))
        free = next(each for each in choices if self._root.find("SERVICE", NAME=each) is None)
        self._root.add(_new("SERVICE", NAME=free))
        return free

    def _drop_if_unused(self, name: str) -> None:
        service = self._root.find("SERVICE", NAME=name)
        is_used = any(self._root.find(tag, SERVICE=name) for tag in ("INIT", "INVOKE"))
        if service and not service.children and not is_used:
            service.remove()


def fills_of(step: ScriptElement) -> list[ScriptElement]:
    """The FORMPARAMs that an INVOKE sends: those since the INVOKE before it."""
    assert step.parent
    fills: list[ScriptElement] = []
    for each in step.parent.children[: step.parent.children.index(step)]:
        if each.tag == "INVOKE":
            fills.clear()
        elif each.tag == "FORMPARAM":
            fills.append(each)
    return fills


def words_of(text: str) -> list[str]:
    return text.replace(",", " ").split()
