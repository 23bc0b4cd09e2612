"""The project that the interface works on. Nothing that a request names lies outside it."""

import os
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from desdl_scrapy.errors import InputError
from desdl_scrapy.project import SITE_FILE
from desdl_scrapy.script.arguments import FirstPage, first_requests
from desdl_scrapy.script.interpreter import Interpreter
from desdl_scrapy.script.loops import FileRows
from desdl_scrapy.script.markup import Tag, parse_markup
from desdl_scrapy.script.parser import parse_script
from desdl_scrapy.script.syntax import ForEach, Param, Script, fold
from desdl_scrapy.store.database import Database
from desdl_scrapy.store.errors import NothingStoredError
from desdl_scrapy.ui.script_files import encoded

_FILE_NAME = re.compile(r"\w[\w .-]{0,79}(?<![ .])")


@dataclass(frozen=True)
class BoundScript:
    """A script with a value for each PARAM, and the requests that a run of it starts with."""

    script: Script
    parameters: Mapping[str, str]
    first: Sequence[FirstPage]


@dataclass(frozen=True)
class Workspace:
    root: Path
    sites: Path
    database_url: str
    is_database_named: bool  # by --db, which a command would then need too
    settings: Mapping[str, Any]

    def inside(self, path: Path) -> Path:
        if not self.holds(path):
            cure = "move it into the project, or use the command line"
            raise InputError("is outside the project's folder", at=path, cure=cure)
        return path

    def holds(self, path: Path) -> bool:
        """Links are followed first, since one may lead out."""
        return "\0" not in str(path) and path.resolve().is_relative_to(self.root.resolve())

    def shown(self, path: Path) -> str:
        return path.resolve().relative_to(self.root.resolve()).as_posix()

    def site_file(self, site: str, name: str = SITE_FILE) -> Path:
        for part in (site, name):
            if not _FILE_NAME.fullmatch(part):
                raise InputError(f'"{part}" cannot name a file', cure="use letters, digits and -")
        return self.inside(self.sites / site / name)

    def scratch(self, name: str, most: int) -> Path:
        """A private folder for unsaved work, in which only the `most` recent entries are kept."""
        folder = self.inside(self.root / ".scrapy" / "ui" / name)
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for stale in sorted(folder.iterdir(), key=lambda each: -each.stat().st_mtime)[most:]:
            (shutil.rmtree if stale.is_dir() else os.remove)(stale)
        return folder

    def parse(self, source: bytes, file: Path) -> Script:
        """Raises InputError for a script that names a pattern outside the project."""
        waiting: list[Tag] = [parse_markup(source, str(file))]
        while waiting:
            tag = waiting.pop()
            waiting += tag.children
            if tag.name == "EXTRACT" and (pattern := tag.optional("PATTERN")):
                self.inside(file.parent / pattern.replace("\\", "/"))
        return parse_script(source, file)

    def bind(self, text: str, file: Path, arguments: Mapping[str, str]) -> BoundScript:
        """For a walk, which may begin before every PARAM is known. An unknown one is blank."""
        script = self.parse(encoded(text), file)
        values = {
            each.name: arguments.get(each.name, os.environ.get(each.env or "", each.default or ""))
            for each in script.params
        }
        return BoundScript(script, values, self.check_start(script, file, values))

    def check_start(
        self, script: Script, file: Path, parameters: Mapping[str, str]
    ) -> list[FirstPage]:
        """The first requests. A `file:` address is refused, as it may lead to any other file."""
        values = {fold(name): value for name, value in parameters.items()}
        for init in script.inits:
            if init.is_list:
                self.inside(file.parent / init.url.text(lambda name: values[fold(name)]))
        for step in script.all_steps():
            if isinstance(step, ForEach) and isinstance(step.source, FileRows):
                self.inside(file.parent / step.source.file.text(lambda name: values[fold(name)]))
        first = list(first_requests(Interpreter(script, parameters)))
        for each in first:
            if urlsplit(each.fetch.url).scheme == "file":
                cause = "the interface runs only scripts that start on the web"
                raise InputError(cause, at=each.init.at, cure="use `desdl run`")
        return first

    def database(self) -> Database:
        return Database(self.database_url, create=False)

    @contextmanager
    def database_if_any(self) -> Iterator[Database | None]:
        """Before the first run there is none, and looking must not create one."""
        try:
            database = self.database()
        except NothingStoredError:
            database = None
        if database is None:
            yield None
        else:
            with database:
                yield database


def describe_param(param: Param) -> dict[str, Any]:
    return {
        "name": param.name,
        "default": None if param.secret else param.default,
        "isSecret": param.secret,
        "env": param.env,
        "isNeeded": param.default is None and (param.env or "") not in os.environ,
    }
