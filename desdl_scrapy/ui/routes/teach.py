"""Teach: learning from the example table, and saving and opening it."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from fastapi import APIRouter

from desdl_scrapy.errors import InputError
from desdl_scrapy.ui.example_files import open_examples
from desdl_scrapy.ui.lessons import ScreenLesson, extracted_row
from desdl_scrapy.ui.recorder import Recorder
from desdl_scrapy.ui.saving import Saving, save_lesson
from desdl_scrapy.ui.schemes import Heading
from desdl_scrapy.ui.script_files import read_script, version_of
from desdl_scrapy.ui.sources import Source
from desdl_scrapy.ui.state import TheDesk
from desdl_scrapy.wrapper.learn.doubts import Doubt

router = APIRouter(prefix="/api/teach")

PATTERN_SUFFIX, EXAMPLES_SUFFIX = ".oep.json", ".examples.json"
_OBJECTS_SHOWN = 500
_FEWEST_SINGLE_PAGES = 4


@router.post("/learn")
def learn_lesson(desk: TheDesk, lesson: ScreenLesson) -> Any:
    learned = lesson.learn(desk.sources)
    sources = [desk.sources[each.page] for each in lesson.sheets]
    pages = {}
    for source in sources:
        rows = learned.pattern.rows(source.page)
        pages[source.id] = {
            "count": len(rows),
            "rows": [extracted_row(row, source) for row in rows],
            "objects": learned.pattern.extract(source.page)[:_OBJECTS_SHOWN],
        }
    # The advice ends with the doubts, which the screen shows in its own way.
    hints = list(learned.advice[: len(learned.advice) - len(learned.doubts)])
    if learned.pattern.table.rows == "page" and len(sources) < _FEWEST_SINGLE_PAGES:
        hints.append(
            "each page has one object, so a rule may fit these few alone; add more pages to try it"
        )
    return {
        "scheme": Heading.of(learned.pattern.scheme),
        "columns": learned.columns,
        "faults": learned.faults,
        "advice": learned.advice,
        "hints": hints,
        "doubts": [_doubt(each, sources) for each in learned.doubts],
        "pages": pages,
    }


@router.post("/save")
def save(desk: TheDesk, saving: Saving) -> Any:
    workspace = desk.workspace
    pattern = workspace.site_file(saving.site, saving.name + PATTERN_SUFFIX)
    examples = workspace.site_file(
        saving.site, saving.examples_file or saving.name + EXAMPLES_SUFFIX
    )
    is_known = saving.replace or saving.version == version_of(pattern, examples)
    if not is_known and (there := [each for each in (pattern, examples) if each.exists()]):
        return {"exists": workspace.shown(there[0])}
    return save_lesson(desk, saving, pattern, examples) | {"file": workspace.shown(pattern)}


@router.get("/saved")
def saved(desk: TheDesk) -> Any:
    workspace = desk.workspace
    return [
        {
            "site": file.parent.name,
            "name": _pattern_name(file),
            "examplesFile": file.name,
        }
        for file in sorted(workspace.sites.glob("*/*examples*.json"))
        if workspace.holds(file)
    ]


@router.get("/examples")
def reopen(desk: TheDesk, site: str, file: str) -> Any:
    workspace = desk.workspace
    examples = workspace.site_file(site, file)
    pattern = workspace.site_file(site, _pattern_name(examples) + PATTERN_SUFFIX)
    key, is_rendered = list[str](), False
    with suppress(InputError):  # a site may have no script, or one that is being mended
        recorder = Recorder(read_script(workspace.site_file(site)))
        key = recorder.key_of(pattern.name)
        is_rendered = any(map(recorder.rendering, recorder.services_with(pattern.name)))
    opened = open_examples(examples, workspace, desk.sources, is_rendered=is_rendered)
    return opened | {"version": version_of(pattern, examples), "key": key}


def _pattern_name(examples: Path) -> str:
    """A bare examples.json is for the pattern beside it, if there is just one."""
    beside = [
        each.name.removesuffix(PATTERN_SUFFIX)
        for each in examples.parent.glob(f"*{PATTERN_SUFFIX}")
    ]
    own = examples.stem.removesuffix("examples").strip(".-_")
    return own or (beside[0] if len(beside) == 1 else "items")


def _doubt(doubt: Doubt, sources: list[Source]) -> dict[str, Any]:
    source = next(each for each in sources if each.page is doubt.page)
    return {
        "column": doubt.column,
        "value": doubt.value,
        "other": doubt.other,
        "cause": doubt.cause.name.lower(),
        "page": source.id,
        "row": doubt.row,
    }
