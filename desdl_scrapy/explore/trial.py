"""Turns a plan into a site's files, and runs them on a few pages."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from desdl_scrapy.crawl import site_tests
from desdl_scrapy.errors import DesdlError
from desdl_scrapy.explore.new_site import NewSite, write_files
from desdl_scrapy.explore.plans import NothingToHarvestError, SitePlan
from desdl_scrapy.explore.scripts import EXAMPLES_FILE, PATTERN_FILE, script_of
from desdl_scrapy.project import SITE_FILE
from desdl_scrapy.tables.repository import read_repository
from desdl_scrapy.tables.scheme import Object

_TRIAL_PAGES = 9
_LONGER_TRIAL_PAGES = 24  # for a site whose first pages are all menus


def try_plan(plan: SitePlan, url: str, name: str, settings: Mapping[str, str]) -> NewSite:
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
