"""Teach: learning from the example table, and saving and opening it."""

from pathlib import Path
from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel

from desdl_scrapy.ui.lessons import Lesson, extracted_row, open_examples, save_examples
from desdl_scrapy.ui.recorder import FIRST_SERVICE, Recorder
from desdl_scrapy.ui.schemes import Heading
from desdl_scrapy.ui.state import Desk, TheDesk
from desdl_scrapy.ui.workspace import write_script
from desdl_scrapy.wrapper.learn import Learned, learn

router = APIRouter(prefix="/api/teach")

PATTERN_SUFFIX, EXAMPLES_SUFFIX = ".oep.json", ".examples.json"
_OBJECTS_SHOWN = 500


class Saving(BaseModel):
    lesson: Lesson
    site: str
    name: str
    examples_file: str = ""  # the one that was opened, which may be named in another way
    key: list[str] = []
    replace: bool = False
    with_script: bool = False


@router.post("/learn")
def learn_lesson(desk: TheDesk, lesson: Lesson) -> Any:
    learned = _learn(desk, lesson)
    pages = {}
    for sheet in lesson.sheets:
        source = desk.sources[sheet.page]
        rows = learned.pattern.rows(source.page)
        pages[source.id] = {
            "count": len(rows),
            "rows": [extracted_row(row, source) for row in rows],
            "objects": learned.pattern.extract(source.page)[:_OBJECTS_SHOWN],
        }
    return {
        "scheme": Heading.of(learned.pattern.scheme),
        "columns": learned.columns,
        "faults": learned.faults,
        "advice": learned.advice,
        "pages": pages,
    }


@router.post("/save")
def save(desk: TheDesk, saving: Saving) -> Any:
    workspace, lesson = desk.workspace, saving.lesson
    pattern = workspace.site_file(saving.site, saving.name + PATTERN_SUFFIX)
    examples = workspace.site_file(
        saving.site, saving.examples_file or saving.name + EXAMPLES_SUFFIX
    )
    if not saving.replace and (there := [each for each in (pattern, examples) if each.exists()]):
        return {"exists": workspace.shown(there[0])}
    learned = _learn(desk, lesson)
    pages = [desk.sources[sheet.page] for sheet in lesson.sheets]
    save_examples(lesson.examples(desk.sources), pages, examples, workspace)
    learned.pattern.save(pattern)
    script, first = workspace.site_file(saving.site), pages[0]
    if saving.with_script and first.is_on_web and not script.exists():
        url = first.describe()["url"]
        recorder = Recorder.starting_at(saving.site, url, is_rendered=first.is_rendered)
        recorder.extract(FIRST_SERVICE, pattern.name, saving.key)
        write_script(script, recorder.text)
    return {
        "pattern": pattern.name,
        "examplesFile": examples.name,
        "file": workspace.shown(pattern),
        "hasScript": script.exists(),
    }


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
    return open_examples(desk.workspace.site_file(site, file), desk.workspace, desk.sources)


def _pattern_name(examples: Path) -> str:
    """A bare examples.json is for the pattern beside it, if there is just one."""
    beside = [
        each.name.removesuffix(PATTERN_SUFFIX)
        for each in examples.parent.glob(f"*{PATTERN_SUFFIX}")
    ]
    own = examples.stem.removesuffix("examples").strip(".-_")
    return own or (beside[0] if len(beside) == 1 else "items")


def _learn(desk: Desk, lesson: Lesson) -> Learned:
    samples = [desk.sources[sheet.page].page for sheet in lesson.sheets]
    return learn(lesson.examples(desk.sources), samples)
