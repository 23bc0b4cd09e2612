"""Creates a new project from the files of this one."""

from dataclasses import dataclass, field
from pathlib import Path

from desdl_scrapy.errors import InputError
from desdl_scrapy.project import CONFIG_FILE, SITES_FOLDER
from desdl_scrapy.script.xml_schema import SCHEMA_FILE, xml_schema

_HERE = Path(__file__).parent
# The checkout is itself a project. A wheel carries that project's files here: see pyproject.toml.
_PACKAGED = _HERE / "project"
_ORIGINAL = _PACKAGED if _PACKAGED.is_dir() else _HERE.parent.parent

_ALWAYS = (CONFIG_FILE, "deploy", "pipelines")
_PRIVATE = {"__pycache__", ".env"}  # a checkout's deploy/.env holds its passwords


@dataclass
class ProjectFiles:
    """The files of a new project, as paths within it."""

    written: list[Path] = field(default_factory=list)
    kept: list[Path] = field(default_factory=list)  # those that were there already


def create_project(folder: Path, *, demo: bool = False) -> ProjectFiles:
    """Adds what is missing, and changes nothing. With `demo`, the sites are the three shops."""
    parts = {name: _ORIGINAL / name for name in _ALWAYS}
    parts[".gitignore"] = _HERE / "gitignore"
    if demo:
        parts[SITES_FOLDER] = _ORIGINAL / SITES_FOLDER
    else:
        parts[f"{SITES_FOLDER}/example"] = _HERE / "starter"
    files = {
        Path(name, file.relative_to(source)): file.read_bytes()
        for name, source in parts.items()
        for file in (source, *sorted(source.rglob("*")))
        if file.is_file() and _PRIVATE.isdisjoint(file.relative_to(source).parts)
    }
    files[Path(SCHEMA_FILE)] = xml_schema()
    created = ProjectFiles()
    for path, content in files.items():
        (created.written if _create(folder / path, content) else created.kept).append(path)
    return created


def _create(file: Path, content: bytes) -> bool:
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        cause = f"cannot be made a folder ({error.strerror})"
        raise InputError(cause, at=error.filename, cure="choose another place") from error
    try:
        with file.open("xb") as new:
            new.write(content)
    except FileExistsError:
        return False
    except OSError as error:
        cause = f"cannot be written ({error.strerror})"
        raise InputError(cause, at=file, cure="choose another place") from error
    return True
