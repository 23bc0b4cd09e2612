"""The egg that Scrapyd runs: the project's scripts, patterns and Python code, and no secret."""

import os
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from urllib.parse import urlsplit
from zipfile import ZIP_DEFLATED, ZipFile

from desdl_scrapy.crawl.site_tests import EXPECTED_FILE, RECORDED_FOLDER
from desdl_scrapy.errors import InputError
from desdl_scrapy.files import MEGABYTE, read_bytes
from desdl_scrapy.project import (
    SITES_FOLDER,
    project_root,
    project_settings,
    settings_module,
    sites_folder,
)
from desdl_scrapy.runs.plugins import PROJECT_PACKAGE, find_plugins
from desdl_scrapy.script.arguments import first_pages
from desdl_scrapy.script.parser import load_script
from desdl_scrapy.script.sites import list_sites
from desdl_scrapy.script.syntax import Extract, Script

MAX_FILE_BYTES = 256 * MEGABYTE

_PAGE_SUFFIXES = (".htm", ".html", ".mhtml", ".xhtml")
_ENTRY_MODULE = "_desdl_egg"
_ENTRY_SOURCE = """from desdl_scrapy.cluster.unpacking import settings_of_egg

globals().update(settings_of_egg(__file__, {settings!r}))
"""


def build_egg(version: str) -> bytes:
    """Every site is checked first, so that a broken one is found here, and not on a node."""
    folder, settings = sites_folder(), settings_module()
    scripts = [load_script(file) for file in list_sites(folder).values()]
    if not scripts:
        raise InputError(f"there is no site in {folder}", cure="run this in a project's folder")
    for script in scripts:
        _check_script(script, folder)
    code = {file.relative_to(project_root()).as_posix(): file for file in _code(settings)}
    _check_settings(list(code.values()))
    sites = {
        Path(SITES_FOLDER, file.relative_to(folder)).as_posix(): file
        for file in _site_files(folder, scripts)
    }
    buffer = BytesIO()
    with ZipFile(buffer, "w", ZIP_DEFLATED) as egg:
        egg.writestr(
            "EGG-INFO/PKG-INFO", f"Metadata-Version: 1.0\nName: sites\nVersion: {version}\n"
        )
        egg.writestr("EGG-INFO/entry_points.txt", f"[scrapy]\nsettings = {_ENTRY_MODULE}\n")
        egg.writestr(f"{_ENTRY_MODULE}.py", _ENTRY_SOURCE.format(settings=settings))
        for name, file in (code | sites).items():
            egg.writestr(name, read_bytes(file, MAX_FILE_BYTES))
    return buffer.getvalue()


def _check_script(script: Script, folder: Path) -> None:
    find_plugins(script)
    for param in script.params:
        if param.secret and param.default:
            cause = f"the DEFAULT of the secret {param.name} would travel in the egg"
            raise InputError(cause, at=param.at, cure="name an ENV, and set that on each node")
    for step in script.steps():
        if isinstance(step, Extract):
            pattern = Path(script.at.file).parent / step.file.replace("\\", "/")
            if not Path(os.path.normpath(pattern)).is_relative_to(folder):
                cause = f"the pattern {step.file} is outside {folder}, so no node would have it"
                raise InputError(cause, at=step.at, cure="move it beside the script")


def _check_settings(code: list[Path]) -> None:
    """Refuses a database password that is written in the code."""
    url = str(project_settings().get("DESDL_DB") or "")
    written = []
    with suppress(ValueError):
        parts = urlsplit(url)
        written = [f":{parts.password}@"] if parts.password else []
        written += [each for each in parts.query.split("&") if each.startswith("password=")]
    for file in code if written else ():
        if any(each.encode() in read_bytes(file, MAX_FILE_BYTES) for each in written):
            cause = "the database's password would travel in the egg"
            raise InputError(cause, at=file, cure="set DESDL_DB in each node's environment")


def _code(settings: str | None) -> Iterator[Path]:
    for name in sorted({PROJECT_PACKAGE, (settings or PROJECT_PACKAGE).partition(".")[0]}):
        yield from _files(project_root() / name)
        yield from project_root().glob(f"{name}.py")


def _site_files(folder: Path, scripts: list[Script]) -> Iterator[Path]:
    """The sites' files, without the sample pages and recordings that a run does not need."""
    with_pages = {Path(each.at.file).parent.name for each in scripts if _starts_from_files(each)}
    for file in _files(folder):
        site, *within = file.relative_to(folder).parts
        is_sample = file.suffix.lower() in _PAGE_SUFFIXES and site not in with_pages
        if not is_sample and within[:1] not in ([RECORDED_FOLDER], [EXPECTED_FILE]):
            yield file


def _starts_from_files(script: Script) -> bool:
    defaults = {param.name: param.default or "" for param in script.params}
    try:
        return any(url.startswith("file:") for _, url in first_pages(script, defaults))
    except InputError:  # its first page depends on an argument
        return False


def _files(folder: Path) -> Iterator[Path]:
    """Hidden files stay behind: .env is one."""
    for each in sorted(folder.iterdir()) if folder.is_dir() else ():
        if not each.name.startswith(".") and each.name != "__pycache__":
            yield from [each] if each.is_file() else _files(each)
