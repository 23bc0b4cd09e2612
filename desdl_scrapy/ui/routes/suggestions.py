"""Start: a site that is suggested from its address, and kept aside until the user takes it."""

import json
import re
import secrets
import shutil
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel

from desdl_scrapy.crawl import site_tests
from desdl_scrapy.errors import DesdlError, InputError
from desdl_scrapy.explore.exploration import explore, whole_address
from desdl_scrapy.explore.new_site import NewSite, check_name, name_for
from desdl_scrapy.explore.scripts import EXAMPLES_FILE, PATTERN_FILE
from desdl_scrapy.files import writing
from desdl_scrapy.project import SITE_FILE
from desdl_scrapy.tables.inference import infer_scheme
from desdl_scrapy.ui.browsing import web_address
from desdl_scrapy.ui.example_files import PAGES_FOLDER, open_examples
from desdl_scrapy.ui.recorder import Recorder
from desdl_scrapy.ui.saving import Saving, save_lesson
from desdl_scrapy.ui.schemes import Heading
from desdl_scrapy.ui.script_files import read_script, version_of, write_script
from desdl_scrapy.ui.state import Desk, Exploration, TheDesk

router = APIRouter(prefix="/api/suggestions")

DRAFTS_KEPT = 20
_SUMMARY_FILE = "summary.json"
_SAMPLE_PAGES = 3


class Wish(BaseModel):
    url: str
    name: str = ""


class Taking(BaseModel):
    saving: Saving | None = None  # None: the site has no pattern
    columns: dict[str, str] | None = None  # of such a site: those to keep, with their new names
    key: list[str] = []  # and those of the new names that identify an object


@router.post("")
def begin(desk: TheDesk, wish: Wish) -> Any:
    url = whole_address(web_address(wish.url))
    name = wish.name.strip() or _free_name(name_for(url), desk.workspace.sites)
    check_name(name, desk.workspace.sites)
    for id, each in list(desk.explorations.items()):
        if each.is_under_way and (each.url, each.name) == (url, name):
            return {"id": id}
    desk.explorations[id := secrets.token_hex(8)] = Exploration(url, name)
    Thread(target=_explore, args=(desk, id), daemon=True).start()
    return {"id": id}


@router.get("/{id}")
def progress(desk: TheDesk, id: str) -> Any:
    exploration = desk.explorations.get(id)
    if exploration and exploration.error:
        raise exploration.error
    if exploration and exploration.is_under_way:
        return {"progress": exploration.progress}
    summary, folder = _draft(desk, id)
    if (examples := folder / EXAMPLES_FILE).exists():
        summary["lesson"] = open_examples(
            examples, desk.workspace, desk.sources, is_rendered=summary["isRendered"]
        )
    return {"site": summary}


@router.post("/{id}/stop")
def stop(desk: TheDesk, id: str) -> None:
    if exploration := desk.explorations.get(id):
        exploration.stop()


@router.post("/{id}/take")
def take(desk: TheDesk, id: str, taking: Taking) -> Any:
    """Puts the site in the project, whole or not at all, with the user's corrections."""
    summary, draft = _draft(desk, id)
    check_name(name := summary["name"], desk.workspace.sites)
    saved = {}
    with TemporaryDirectory(dir=draft.parent) as scratch:
        folder = Path(shutil.copytree(draft, Path(scratch, name)))
        pattern, script = folder / PATTERN_FILE, folder / SITE_FILE
        if taking.saving:
            shutil.rmtree(folder / PAGES_FOLDER, ignore_errors=True)
            saved = save_lesson(desk, taking.saving, pattern, folder / EXAMPLES_FILE)
        elif taking.columns and not pattern.exists():
            _choose_columns(script, taking.columns, taking.key)
        if version_of(pattern, script) != version_of(draft / PATTERN_FILE, draft / SITE_FILE):
            site_tests.expect(script, site_tests.replay_site(script, {}))
        desk.workspace.sites.mkdir(parents=True, exist_ok=True)
        shutil.move(folder, desk.workspace.site_file(name).parent)
    return saved


def _choose_columns(script: Path, columns: dict[str, str], key: list[str]) -> None:
    names = [each.casefold() for each in columns.values()]
    for name in columns.values():
        if not re.fullmatch(r"[^\W\d_]\w*", name):
            raise InputError(f'"{name}" cannot name a column', cure="use letters, digits and _")
        if names.count(name.casefold()) > 1:
            raise InputError(f'two columns are named "{name}"', cure="rename one")
    recorder = Recorder(read_script(script))
    recorder.choose_variables(columns, key)
    write_script(script, recorder.text)


def _explore(desk: Desk, id: str) -> None:
    exploration = desk.explorations[id]
    try:
        site = explore(exploration.url, exploration.name, progress=exploration.note)
        folder = desk.workspace.scratch("drafts", DRAFTS_KEPT) / id
        site.write(folder)
        with writing(folder / _SUMMARY_FILE) as file:
            file.write(json.dumps(_summary(site), default=str).encode())
    except DesdlError as error:
        exploration.error = error
    finally:
        exploration.is_under_way = False


def _summary(site: NewSite) -> dict[str, Any]:
    pages = list(dict.fromkeys(each["_page"] for each in site.samples if "_page" in each))
    return {
        "name": site.name,
        "route": site.route.steps(),
        "size": str(site.size),
        "doubts": site.doubts,
        "key": site.route.key,
        "isRendered": site.route.renders,
        "samples": pages[-_SAMPLE_PAGES:],
        "scheme": Heading.of(infer_scheme(site.samples)).model_dump(),
        "objects": site.samples,
    }


def _draft(desk: Desk, id: str) -> tuple[dict[str, Any], Path]:
    file = desk.workspace.scratch("drafts", DRAFTS_KEPT) / id / _SUMMARY_FILE
    if not re.fullmatch(r"[0-9a-f]{16}", id) or not file.is_file():
        raise InputError("this suggestion was cut short, or is gone", cure="ask for it again")
    summary = json.loads(file.read_bytes())
    return summary, file.with_name(summary["name"])


def _free_name(name: str, sites: Path) -> str:
    choices = (name if number == 1 else f"{name}-{number}" for number in count(1))
    return next(each for each in choices if not (sites / each).exists())
