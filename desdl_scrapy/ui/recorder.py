"""Writes what a person does on a page into a script's text, and keeps their own edits of it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from urllib.parse import urlsplit

from lxml import etree

from desdl_scrapy.errors import InputError
from desdl_scrapy.project import SITE_FILE
from desdl_scrapy.script.markup import parse_markup

FIRST_SERVICE = "Start"

Node = etree._Element


@dataclass(frozen=True)
class Typed:
    """A control, by its name or else its path, and the text or the secret PARAM that fills it."""

    name: str
    path: str
    value: str
    secret: str = ""


class Recorder:
    def __init__(self, text: str) -> None:
        source = text.encode()
        parse_markup(source, SITE_FILE)  # for its messages, which name the line and the cure
        parser = etree.XMLParser(remove_blank_text=True, resolve_entities=False, encoding="utf-8")
        self._root = etree.fromstring(source, parser)
        if _get(self._root, "INDEX") == "0":
            raise InputError("this script counts from 0", cure="add its steps by hand")

    @classmethod
    def starting_at(cls, site: str, url: str, *, is_rendered: bool) -> "Recorder":
        recorder = cls("<DESDL/>")
        recorder._root.set("NAME", _plain(site))
        recorder._root.append(_node("INIT", SERVICE=FIRST_SERVICE, URL=url.replace("$", "$$")))
        recorder._root.append(_node("SERVICE", NAME=FIRST_SERVICE))
        recorder.set_rendered(FIRST_SERVICE, is_rendered)
        return recorder

    @property
    def text(self) -> str:
        etree.indent(self._root)
        return etree.tostring(self._root.getroottree(), encoding="unicode") + "\n"

    def set_rendered(self, service: str, is_rendered: bool) -> None:
        if is_rendered:
            _set(self._service(service), "BROWSER", "always")

    def follow(self, service: str, path: str, name: str, typed: Sequence[Typed] = ()) -> str:
        """Returns the service that the next page runs. A step that is there is not added again."""
        block = self._service(service)
        if (known := _with(block, "INVOKE", PATH=path)) is None:
            known = _node("INVOKE", SERVICE=self._new_service(name), PATH=path)
            self._add(block, known)
        while (earlier := known.getprevious()) is not None and _is(earlier, "FORMPARAM"):
            block.remove(earlier)
        for each in typed:
            control = {"NAME": each.name} if each.name else {"PATH": each.path}
            value = f"${each.secret}" if each.secret else each.value.replace("$", "$$")
            known.addprevious(_node("FORMPARAM", **control, VALUE=value))
        return _get(known, "SERVICE") or service

    def follow_all(self, service: str, path: str, name: str, column: str = "") -> str:
        block = self._service(service)
        loop = _with(block, "FOREACH", PATH=path)
        if loop is not None and (known := _with(loop, "INVOKE")) is not None:
            return _get(known, "SERVICE") or service
        loop = _node("FOREACH", PATH=path)
        if column:
            loop.append(_node("VAR", NAME=column, PATH="."))
        loop.append(_node("INVOKE", SERVICE=(following := self._new_service(name)), PATH="."))
        self._add(block, loop)
        return following

    def turn_page(self, service: str, path: str, *, is_numbered: bool) -> None:
        """A numbered pager is followed to every page. The crawl skips those that it has seen."""
        block = self._service(service)
        step = _node("INVOKE", SERVICE=service, PATH="." if is_numbered else path)
        if is_numbered:
            invoke, step = step, _node("FOREACH", PATH=path)
            step.append(invoke)
        if _with(block, str(step.tag), PATH=path) is None:
            block.append(step)

    def extract(self, service: str, pattern: str, key: Sequence[str]) -> None:
        block = self._service(service)
        if (step := _with(block, "EXTRACT", PATTERN=pattern)) is None:
            self._add(block, step := _node("EXTRACT", PATTERN=pattern))
        if key:
            _set(step, "KEY", " ".join(key))

    def secret(self, control: str, form_url: str) -> str:
        """Declares the PARAM for a password, and returns its name."""
        name = control if re.fullmatch(r"[A-Za-z]\w*", control) else "password"
        if _with(self._root, "PARAM", NAME=name) is None:
            variable = re.sub(r"\W+", "_", f"{_get(self._root, 'NAME')}_{name}").upper()
            param = _node("PARAM", NAME=name, ENV=variable.lstrip("_0123456789"), SECRET="true")
            inits = (each for each in self._root if _is(each, "INIT"))
            host = urlsplit(form_url).hostname
            if host and host not in {urlsplit(_get(init, "URL")).hostname for init in inits}:
                param.set("HOSTS", host)
            self._root.insert(0, param)
        return name

    def _add(self, block: Node, step: Node) -> None:
        """Before the turn to the next page, so that the script reads in the order of the work."""
        service = _get(block, "NAME")
        pager = _with(block, "INVOKE", SERVICE=service)
        if pager is None or any(_is(each, "FORMPARAM") for each in block):
            block.append(step)
        else:
            pager.addprevious(step)

    def _service(self, name: str) -> Node:
        if (service := _with(self._root, "SERVICE", NAME=name)) is None:
            cure = "give the service its name back, or undo the edit"
            raise InputError(f"the script has no service {name} for this page", cure=cure)
        return service

    def _new_service(self, name: str) -> str:
        choices = (f"{name}{number if number > 1 else ''}" for number in count(1))
        free = next(each for each in choices if _with(self._root, "SERVICE", NAME=each) is None)
        self._root.append(_node("SERVICE", NAME=free))
        return free


def _node(tag: str, **attributes: str) -> Node:
    return etree.Element(tag, {name: _plain(value) for name, value in attributes.items()})


def _plain(text: str) -> str:
    """Without the control characters that XML cannot hold."""
    return re.sub("[\0-\b\v\f\x0e-\x1f\ud800-\udfff\ufffe\uffff]", "", text)


def _is(node: Node, tag: str) -> bool:
    return str(node.tag).upper() == tag


def _get(node: Node, name: str) -> str:
    return next((str(value) for key, value in node.items() if key.upper() == name), "")


def _set(node: Node, name: str, value: str) -> None:
    node.set(next((key for key in node.attrib if key.upper() == name), name), _plain(value))


def _with(parent: Node, tag: str, **wanted: str) -> Node | None:
    for node in parent:
        if _is(node, tag) and all(
            _get(node, name).casefold() == value.casefold() for name, value in wanted.items()
        ):
            return node
    return None
