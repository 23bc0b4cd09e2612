"""What a run starts from: the values of a script's PARAMs, and its first pages."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from desdl_scrapy.errors import InputError, Location, suggest
from desdl_scrapy.files import is_file, read_text
from desdl_scrapy.page import urls
from desdl_scrapy.script.syntax import Init, Script, fold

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


def first_pages(script: Script, parameters: Mapping[str, str]) -> Iterator[tuple[Init, str]]:
    lookup = {fold(name): value for name, value in parameters.items()}
    secrets = {fold(param.name) for param in script.params if param.secret}
    for init in script.inits:
        if not init.is_list:
            reference = init.url.url(lambda name: lookup[fold(name)]) or ""
            has_secret = not secrets.isdisjoint(map(fold, init.url.variables))
            yield init, _address(reference, script, init.at, init.url.source if has_secret else "")
            continue
        file = _path_of(script.folder_url) / init.url.text(lambda name: lookup[fold(name)])
        if not is_file(file):
            raise InputError(
                f"there is no file {file}", at=init.at, cure="put it beside the script"
            )
        lines = (_COMMENT.sub("", line).strip() for line in read_text(file).splitlines())
        listed = [(number, line) for number, line in enumerate(lines, 1) if line]
        if not listed:
            raise InputError("it lists no address", at=file, cure="write one on each line")
        for number, line in listed:
            yield init, _address(line.strip('"'), script, Location(str(file), number))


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
