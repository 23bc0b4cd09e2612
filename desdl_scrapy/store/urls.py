"""Which database is meant."""

import os
import re
from pathlib import Path
from urllib.parse import unquote

from desdl_scrapy.errors import InputError
from desdl_scrapy.project import project_root, project_settings

DEFAULT_FILE = "harvest.db"
URL_FORMS = "write sqlite:///FILE or postgresql://USER@HOST/NAME"


def database_url(given: str | None, setting: str | None = None) -> str:
    """The given one, else $DESDL_DB, else the setting, else the default.

    A project's own file is the same from each of its folders.
    """
    if named := given or os.getenv("DESDL_DB"):
        return _as_url(named)
    url = _as_url(str(setting or project_settings().get("DESDL_DB") or DEFAULT_FILE))
    return _within(Path(os.path.relpath(project_root())), url)


def shared_database_url(given: str | None) -> str:
    """The database's URL as a process in another folder must have it."""
    return _within(Path.cwd(), database_url(given))


def _as_url(text: str) -> str:
    text = text.strip()
    if text.lower() == "none":
        raise InputError("--db none means no database, and this needs one", cure=URL_FORMS)
    return text if re.match(r"[\w+]{2,}:/", text) else _of_file(text)


def _of_file(path: Path | str) -> str:
    return "sqlite:///" + str(path).replace("%", "%25").replace("?", "%3F")


def _within(folder: Path, url: str) -> str:
    scheme, _, path = url.partition("?")[0].partition(":///")
    if not scheme.lower().startswith("sqlite") or path in ("", ":memory:"):
        return url
    return _of_file(folder / os.path.expanduser(unquote(path)))  # noqa: PTH111 (never raises)
