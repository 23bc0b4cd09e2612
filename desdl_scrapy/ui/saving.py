"""Saves a lesson in a site's folder, and makes the site's script follow it."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel

from desdl_scrapy.project import SITE_FILE
from desdl_scrapy.ui.example_files import save_examples
from desdl_scrapy.ui.lessons import ScreenLesson
from desdl_scrapy.ui.recorder import Recorder
from desdl_scrapy.ui.script_files import read_script, version_of, write_script
from desdl_scrapy.ui.state import Desk


class ColumnChanges(BaseModel):
    key: list[str] = []  # none: the script's key stays, unless `drop_key`
    drop_key: bool = False
    renamed: dict[str, str] = {}

    def apply(self, recorder: Recorder, pattern: str) -> None:
        recorder.set_columns(pattern, self.key if self.key or self.drop_key else None, self.renamed)


class Saving(ColumnChanges):
    lesson: ScreenLesson
    site: str
    name: str
    examples_file: str = ""  # the one that was opened, which may be named in another way
    replace: bool = False
    version: str = ""  # of the files as they were opened or last saved
    with_script: bool = False  # a pattern that the script does not use is added to it


def save_lesson(desk: Desk, saving: Saving, pattern: Path, examples: Path) -> dict[str, Any]:
    lesson, script = saving.lesson, desk.workspace.inside(pattern.with_name(SITE_FILE))
    learned, pages = lesson.learn(desk.sources), [desk.sources[each.page] for each in lesson.sheets]
    before, first = version_of(script), pages[0]
    text = read_script(script) if script.exists() else ""
    recorder = Recorder(text) if text else None
    is_used = bool(recorder and recorder.extraction(pattern.name))
    if saving.with_script and first.is_on_web and not is_used:
        url, is_used = first.describe()["url"], True
        recorder = recorder or Recorder.starting_at(saving.site, url)
        has_output = recorder.has_output
        step = recorder.extract(recorder.entrance(url), pattern.name)
        if has_output:
            step["TABLE"] = "_".join([saving.site, *saving.name.split()]).replace(".", "_")
    save_examples(lesson.examples(desk.sources), pages, examples, desk.workspace)
    learned.pattern.save(pattern)
    if recorder and is_used:
        saving.apply(recorder, pattern.name)
        if any(each.is_rendered for each in pages):
            for service in recorder.services_with(pattern.name):
                recorder.set_rendered(service, True)
        if recorder.text != text:
            write_script(script, text := recorder.text)
    return {
        "pattern": pattern.name,
        "examplesFile": examples.name,
        "version": version_of(pattern, examples),
        "hasScript": is_used,
        "script": {"before": before, "version": version_of(script), "content": text},
    }
