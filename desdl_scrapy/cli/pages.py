"""A PAGE argument: a file, a folder of pages, or a URL."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from desdl_scrapy.errors import DesdlError, InputError
from desdl_scrapy.page import urls
from desdl_scrapy.page.page import Page

PAGE_SUFFIXES = (".html", ".htm", ".xhtml", ".shtml", ".xml")
_URL = re.compile(r"(?i)([a-z][a-z0-9+.-]+)://")


def page_sources(arguments: Iterable[str]) -> list[str]:
    """URLs and files as they were given, and for a folder the pages in it, at any depth."""
    sources = []
    for argument in arguments:
        path = Path(argument)
        if scheme := _URL.match(argument):
            if scheme[1].lower() not in ("http", "https") or not urls.resolve(argument):
                cure = "give an http or https address, a file or a folder"
                raise InputError("cannot be fetched", at=argument, cure=cure)
            sources.append(argument)
        elif os.path.isdir(path):  # noqa: PTH112 (it does not raise for a name that is too long)
            sources += _pages_in(path)
        elif os.path.exists(path):  # noqa: PTH110
            sources.append(argument)
        else:
            raise InputError("there is no such file or folder", at=argument, cure="check the path")
    return sources


def _pages_in(folder: Path) -> list[str]:
    pages = [
        str(path)
        for path in sorted(folder.rglob("*"))
        if path.suffix.lower() in PAGE_SUFFIXES and not path.name.startswith(".") and path.is_file()
    ]
    if not pages:
        cause = f"has no pages ({', '.join(PAGE_SUFFIXES)})"
        raise InputError(cause, at=folder, cure="name the files themselves")
    return pages


def is_url(source: str) -> bool:
    return bool(_URL.match(source))


def open_page(source: str) -> Page:
    """Reads a file, or fetches a URL. An error names the source."""
    try:
        if not is_url(source):
            return Page.read(Path(source))
        from desdl_scrapy.web.client import fetch_page  # which is slow to import

        return fetch_page(source)
    except DesdlError as error:
        error.at = source
        raise
