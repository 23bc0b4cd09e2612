"""Unpacks an egg on its node. Deployed eggs import this module by name, so it must stay."""

import importlib
import shutil
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from desdl_scrapy.digests import digest
from desdl_scrapy.project import SITES_FOLDER

_SUFFIX = ".unpacked"
_DEFAULTS = {
    "SPIDER_LOADER_CLASS": "desdl_scrapy.SiteLoader",
    "COMMANDS_MODULE": "desdl_scrapy.crawl.commands",
}


def settings_of_egg(entry_file: str, settings_module: str | None) -> dict[str, Any]:
    """The project's settings, with its files laid out on disk as they were where it was built."""
    folder = _unpack(Path(entry_file).parent.resolve())
    sys.path.insert(0, str(folder))
    module = vars(importlib.import_module(settings_module)) if settings_module else {}
    settings: dict[str, Any] = _DEFAULTS | {
        name: value for name, value in module.items() if name.isupper()
    }
    addons = settings.get("ADDONS", {})
    if not any("desdl_scrapy" in str(addon) for addon in addons):
        settings["ADDONS"] = {"desdl_scrapy.Addon": 0, **addons}
    return settings | {"DESDL_PATTERNS": str(folder / SITES_FOLDER)}


def _unpack(egg: Path) -> Path:
    """Unpacks it beside itself, once. Jobs may start together, so the folder appears whole."""
    with ZipFile(egg) as archive:
        content = digest([(each.filename, each.CRC) for each in archive.infolist()])[:12]
        folder = egg.with_name(f"{egg.stem}.{content}{_SUFFIX}")
        if not folder.is_dir():
            _delete_stale_folders(egg.parent)
            with tempfile.TemporaryDirectory(dir=egg.parent) as scratch:
                archive.extractall(draft := Path(scratch, "draft"))
                with suppress(OSError):  # another job was quicker
                    draft.rename(folder)
    return folder


def _delete_stale_folders(eggs: Path) -> None:
    """Scrapyd deletes a version's egg, and knows nothing of its folder."""
    for folder in eggs.glob(f"*{_SUFFIX}"):
        if not (eggs / f"{folder.name.partition('.')[0]}.egg").exists():
            shutil.rmtree(folder, ignore_errors=True)
