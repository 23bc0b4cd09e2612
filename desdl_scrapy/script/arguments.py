"""What a run starts from: the values of a script's PARAMs, and its first pages."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

from desdl_scrapy.errors import InputError, Location, PageError, suggest
from desdl_scrapy.files import is_file, read_text
from desdl_scrapy.page import urls
from desdl_scrapy.page.page import Page
from desdl_scrapy.script.effects import Start
from desdl_scrapy.script.interpreter import Interpreter
from desdl_scrapy.script.syntax import Init, Script, fold
from desdl_scrapy.script.targets import Fetch
from desdl_scrapy.script.template import Lookup
from desdl_scrapy.script.variables import Value, content_of, first_text

_COMMENT = re.compile(r"(?:^|\s)#.*")


def bind_parameters(
    script: Script, arguments: Mapping[str, str], environment: Mapping[str, str]
) -> dict[str, str]:
    """Each PARAM's value, by its name as declared."""
    given = {fold(name): value for name, value in arguments.items()}
    declared = [param.name for param in script.params]
    for name in arguments:
        if fold(name) not in map(fold, declared):
            raise InputError(
                f"there is no PARAM {name}", at=script.at, cure=suggest(name, declared)
            )
    values = {}
    for param in script.params:
        value = given.get(fold(param.name), environment.get(param.env or "", param.default))
        if value is None:
            cure = f"give -a {param.name}=…" + (f", or set {param.env}" if param.env else "")
            raise InputError(f"the PARAM {param.name} has no value", at=param.at, cure=cure)
        values[param.name] = value
    return values


class FirstPage(NamedTuple):
    init: Init
    fetch: Fetch
    values: dict[str, Value]


def first_pages(script: Script, parameters: Mapping[str, str]) -> Iterator[tuple[Init, str]]:
    """The first addresses, but for those that a stored table would give."""
    return ((each.init, each.fetch.url) for each in first_requests(Interpreter(script, parameters)))


def first_requests(interpreter: Interpreter) -> Iterator[FirstPage]:
    script = interpreter.script
    try:
        for start in interpreter.run(script.start, Page("", script.folder_url), {}):
            assert isinstance(start, Start)
            yield from _requests_of(start, script)
    except PageError as error:
        raise InputError(error.cause, at=error.at, cure=error.cure) from error


def _requests_of(start: Start, script: Script) -> Iterator[FirstPage]:
    init = start.step

    def lookup(name: str) -> str | None:
        return first_text(start.variable(name))

    for url in _listed(init, script, lookup) if init.is_list else _named(init, script, lookup):
        fetch = init.request.applied_to(
            Fetch(url), lookup, lambda name: content_of(start.variable(name))
        )
        yield FirstPage(init, fetch, start.values)


def _named(init: Init, script: Script, lookup: Lookup) -> Iterator[str]:
    params = {fold(param.name): param for param in script.params}
    names, reference = list(map(fold, init.url.variables)), init.url.url(lookup)
    has_secret = any(params[name].secret for name in names if name in params)
    shown = init.url.source if has_secret else ""
    if not names or init.url.literals[0] or names[0] in params:
        yield _address(reference or "", script, init.at, shown)
    elif reference:  # it is from a file or a table, where a blank cell means that there is no page
        if urls.scheme_of(reference) not in ("http", "https"):
            cause = f"{shown or reference[:200]!r} is not an address"
            raise InputError(cause, at=init.at, cure="start it with https://")
        yield _address(reference, script, init.at, shown)


def _listed(init: Init, script: Script, lookup: Lookup) -> Iterator[str]:
    file = _path_of(script.folder_url) / init.url.text(lookup)
    if not is_file(file):
        raise InputError(f"there is no file {file}", at=init.at, cure="put it beside the script")
    lines = (_COMMENT.sub("", line).strip() for line in read_text(file).splitlines())
    listed = [(number, line) for number, line in enumerate(lines, 1) if line]
    if not listed:
        raise InputError("it lists no address", at=file, cure="write one on each line")
    for number, line in listed:
        yield _address(line.strip('"'), script, Location(str(file), number))


def _address(reference: str, script: Script, at: Location, shown: str = "") -> str:
    shown = shown or reference[:200]
    url = urls.resolve(reference, script.folder_url) if reference else None
    cure = "start it with https://, or name a file beside the script"
    if url is None or urls.scheme_of(url) not in ("http", "https", "file"):
        raise InputError(f"{shown!r} is not an address", at=at, cure=cure)
    if urls.scheme_of(url) == "file" and not is_file(_path_of(url)):
        raise InputError(f"{shown!r} is no address and no file", at=at, cure=cure)
    return url


def _path_of(file_url: str) -> Path:
    return Path(url2pathname(urlsplit(file_url).path))
