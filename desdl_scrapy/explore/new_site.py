"""A site that has been worked out and tried, and is not yet in the project."""

import re
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from desdl_scrapy.crawl import site_tests
from desdl_scrapy.errors import DesdlError, InputError
from desdl_scrapy.explore.plans import NothingToHarvestError, SitePlan
from desdl_scrapy.explore.scripts import EXAMPLES_FILE, PATTERN_FILE, SiteRoute, script_of
from desdl_scrapy.explore.sizes import SizeEstimate
from desdl_scrapy.files import writing
from desdl_scrapy.project import SITE_FILE
from desdl_scrapy.script.parser import site_name
from desdl_scrapy.script.sites import site_files
from desdl_scrapy.tables.repository import read_repository
from desdl_scrapy.tables.scheme import Object

_TRIAL_PAGES = 9
_LONGER_TRIAL_PAGES = 24  # for a site whose first pages are all menus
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


def tried(plan: SitePlan, url: str, name: str, settings: Mapping[str, str]) -> NewSite:
    """Runs the script on a few pages, and keeps those for `desdl test`."""
    with TemporaryDirectory() as scratch:
        folder = Path(scratch, name)
        write_files(files_of(plan, name), folder)
        doubts = list(plan.doubts)
        try:
            samples = _trial(folder, url, settings, _TRIAL_PAGES)
        except DesdlError as error:
            # One dead link among the first pages is no reason to give the site up.
            samples = _trial(folder, url, settings, len(plan.route.menus) + 2)
            if not samples:
                raise
            doubts.append(f"a longer trial failed: {error.cause.splitlines()[-1].strip()}")
        if not (samples := samples or _trial(folder, url, settings, _LONGER_TRIAL_PAGES)):
            raise NothingToHarvestError("a trial of the script gave no objects", url)
        paths = sorted(each for each in folder.rglob("*") if each.is_file())
        files = {each.relative_to(folder).as_posix(): each.read_bytes() for each in paths}
    return NewSite(name, files, plan.route, samples, plan.size, doubts)


def _trial(folder: Path, url: str, settings: Mapping[str, str], pages: int) -> list[Object]:
    try:
        site_tests.record_site(folder / SITE_FILE, {}, settings, pages)
    except DesdlError as error:
        said = error.cause.replace(f"{folder.parent}/", "").strip()
        raise DesdlError(f"a trial of the script failed:\n{said}", at=url) from error
    return list(read_repository(folder / site_tests.EXPECTED_FILE))


def files_of(plan: SitePlan, name: str) -> dict[str, bytes]:
    files = {SITE_FILE: script_of(plan.route, name)}
    if taught := plan.taught:
        numbered = enumerate(taught.examples.examples, 1)
        examples = [replace(each, name=f"pages/{number}.html") for number, each in numbered]
        # The header that named the charset is gone, and a byte-order mark outranks the page's own.
        files |= {each.name: each.page.text.encode("utf-8-sig") for each in examples}
        files[EXAMPLES_FILE] = replace(taught.examples, examples=examples).to_json().encode()
        files[PATTERN_FILE] = taught.pattern.to_json().encode()
    return files


def write_files(files: Mapping[str, bytes], folder: Path) -> None:
    for path, content in files.items():
        with writing(folder / path) as file:
            file.write(content)
