"""A harvesting project: the folder that holds scrapy.cfg, patterns/ and pipelines/."""

import configparser
import importlib
import os
import sys
from pathlib import Path
from typing import Any

from desdl_scrapy.errors import InputError
from desdl_scrapy.files import read_text

CONFIG_FILE = "scrapy.cfg"
SITES_FOLDER, SITE_FILE = "patterns", "site.desdl"


def project_root() -> Path:
    """The nearest folder with a scrapy.cfg, as Scrapy finds it; else the current one."""
    here = Path.cwd()
    return next((each for each in (here, *here.parents) if (each / CONFIG_FILE).is_file()), here)


def project_config() -> configparser.ConfigParser:
    file = project_root() / CONFIG_FILE
    config = configparser.ConfigParser(interpolation=None)
    try:
        config.read_file(read_text(file).splitlines() if file.is_file() else [], str(file))
    except configparser.Error as error:
        raise InputError(" ".join(error.message.split()), cure="mend that line") from error
    return config


def settings_module() -> str | None:
    """Makes the project's own code importable, and names its settings."""
    if (project_root() / CONFIG_FILE).is_file():
        _make_importable(str(project_root()))
    named = project_config().get("settings", os.getenv("SCRAPY_PROJECT", "default"), fallback=None)
    return os.getenv("SCRAPY_SETTINGS_MODULE") or named


def project_settings() -> dict[str, Any]:
    """What the project's settings module assigns, read without starting Scrapy."""
    if (name := settings_module()) is None:
        return {}
    try:
        module = importlib.import_module(name)
    except Exception as error:
        cause = f"the settings in {name} cannot be loaded ({type(error).__name__}: {error})"
        raise InputError(cause, at=project_root() / CONFIG_FILE) from error
    return {name: value for name, value in vars(module).items() if name.isupper()}


def _make_importable(root: str) -> None:
    """An editable install of ours has a pipelines/ too, which Scrapy may have imported by now."""
    ours = str(Path(__file__).parent.parent)
    if root == ours or ours not in sys.path:
        sys.path += [] if root in sys.path else [root]
    elif root not in sys.path[: sys.path.index(ours)]:
        if root in sys.path:  # Scrapy put it last
            for name in [name for name in sys.modules if name.partition(".")[0] == "pipelines"]:
                del sys.modules[name]
        sys.path.insert(sys.path.index(ours), root)


def sites_folder(setting: str | None = None) -> Path:
    """`setting` is DESDL_PATTERNS, from a caller that has more settings than the project's."""
    named = setting or project_settings().get("DESDL_PATTERNS") or SITES_FOLDER
    return Path(os.path.relpath(project_root() / named))
