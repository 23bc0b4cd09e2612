"""A site that has been worked out and tried, and is not yet in the project."""

import re
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from desdl_scrapy.errors import InputError
from desdl_scrapy.explore.routes import SiteRoute
from desdl_scrapy.explore.sizes import SizeEstimate
from desdl_scrapy.files import writing
from desdl_scrapy.script.parser import site_name
from desdl_scrapy.script.sites import site_files
from desdl_scrapy.tables.scheme import Object

_NAME = re.compile(r"[^\W_][\w-]{0,59}")


@dataclass(frozen=True)
class NewSite:
    """`files` are by their path in the site's folder. `samples` are a trial run's records."""

    name: str
    files: Mapping[str, bytes]
    route: SiteRoute
    samples: Sequence[Object]
    size: SizeEstimate
    doubts: Sequence[str]

    def write(self, sites_folder: Path) -> Path:
        """Makes the site's folder, whole or not at all. Raises InputError if the name is taken."""
        check_name(self.name, sites_folder)
        folder = sites_folder / self.name
        try:
            folder.mkdir(parents=True)
        except OSError as error:
            raise InputError(f"cannot be made ({error.strerror})", at=folder) from error
        try:
            write_files(self.files, folder)
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        return folder


def name_for(url: str) -> str:
    """The first telling part of the host, or of the path where the host is a number."""
    address = urlsplit(url)
    labels = (address.hostname or "").removeprefix("www.").split(".")
    if len(labels) > 2 and labels[0] in ("shop", "store", "m") and len(labels[1]) > 3:
        del labels[0]
    words = [] if labels[-1].isdecimal() or labels == ["localhost"] else labels
    return next(filter(_NAME.fullmatch, [*words, *address.path.split("/")]), "site")


def check_name(name: str, sites_folder: Path | None = None) -> None:
    if not _NAME.fullmatch(name):
        raise InputError(f"{name!r} cannot be a site's name", cure="use letters, digits, - and _")
    if sites_folder:
        folders = (each.name for each in sites_folder.glob("*"))
        taken = [*map(site_name, site_files(sites_folder)), *folders]
        if name.casefold() in map(str.casefold, taken):
            cause = f"there is already a site named {name}"
            raise InputError(cause, at=sites_folder, cure="give the new one another NAME")


def write_files(files: Mapping[str, bytes], folder: Path) -> None:
    for path, content in files.items():
        with writing(folder / path) as file:
            file.write(content)
