"""The sites of a project: each folder of patterns/ that holds a script."""

from collections.abc import Iterable
from pathlib import Path

from desdl_scrapy.errors import InputError, suggest
from desdl_scrapy.project import SITE_FILE
from desdl_scrapy.script.parser import site_name


def site_files(folder: Path) -> list[Path]:
    return [file for file in sorted(folder.glob("*/*")) if file.name.lower() == SITE_FILE]


def list_sites(folder: Path) -> dict[str, Path]:
    """Each site's script, by the site's name."""
    sites: dict[str, Path] = {}
    for file in site_files(folder):
        if sites.setdefault(name := site_name(file), file) != file:
            raise InputError(f"{sites[name]} is named {name} too", at=file, cure="change its NAME")
    return sites


def check_script_names(folders: Iterable[Path]) -> None:
    """Notepad saves site.desdl.txt, and hides that it did."""
    for folder in folders:
        names = sorted(each.name for each in folder.glob("*") if ".desdl" in each.name.lower())
        if names and SITE_FILE not in map(str.lower, names):
            raise InputError(f"it has no {SITE_FILE}", at=folder, cure=f"rename {names[0]}")


def find_script(name: str, folder: Path) -> Path:
    """A script given by its path, its folder, its site's name or its folder's name."""
    if Path(name).is_file():
        return Path(name)
    sites = list_sites(folder)
    if name in sites:
        return sites[name]
    for file in (Path(name, SITE_FILE), folder / name / SITE_FILE):
        if file.is_file():
            return file
    check_script_names([folder / name])
    cure = suggest(name, sites) if sites else f"give a script's path, or add a site to {folder}"
    raise InputError(f"there is no script or site {name}", cure=cure)
