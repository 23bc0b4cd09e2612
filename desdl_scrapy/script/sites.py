"""The sites of a project: each folder of patterns/ that holds a script."""

from pathlib import Path

from desdl_scrapy.errors import InputError, suggest
from desdl_scrapy.project import SITE_FILE
from desdl_scrapy.script.parser import site_name


def list_sites(folder: Path) -> dict[str, Path]:
    """Each site's script, by the site's name."""
    sites: dict[str, Path] = {}
    for file in sorted(folder.glob("*/*")):
        if (
            file.name.lower() == SITE_FILE
            and sites.setdefault(name := site_name(file), file) != file
        ):
            raise InputError(f"{sites[name]} is named {name} too", at=file, cure="change its NAME")
    return sites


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
    cure = suggest(name, sites) if sites else f"give a script's path, or add a site to {folder}"
    raise InputError(f"there is no script or site {name}", cure=cure)
