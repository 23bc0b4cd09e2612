"""Saves the examples with their pages, and opens them again for the Teach screen."""

import hashlib
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from desdl_scrapy.errors import InputError
from desdl_scrapy.files import read_text, writing
from desdl_scrapy.page.page import Page
from desdl_scrapy.project import SITE_FILE
from desdl_scrapy.tables.inference import infer_scheme
from desdl_scrapy.ui.client import PersonClient
from desdl_scrapy.ui.open_pages import OpenPages
from desdl_scrapy.ui.picking import choices
from desdl_scrapy.ui.schemes import Heading
from desdl_scrapy.ui.script_files import read_script
from desdl_scrapy.ui.sources import Source
from desdl_scrapy.ui.workspace import Workspace
from desdl_scrapy.wrapper.examples import Example, Examples, Pinned

PAGES_FOLDER = "pages"


def save_examples(
    examples: Examples, pages: Sequence[Source], file: Path, workspace: Workspace
) -> None:
    """Writes the examples, and beside them each page. Samples are kept as empty examples."""
    taught = {id(each.page): each for each in examples.examples}
    saved = []
    for source in pages:
        body = source.saved_form()
        suffix = "xml" if source.page.is_xml else "html"
        stem = re.sub(r"[^\w-]+", "_", Path(source.name).stem)[:40] + "." * bool(source.name)
        name = f"{PAGES_FOLDER}/{stem}{hashlib.sha256(body).hexdigest()[:12]}.{suffix}"
        with writing(workspace.inside(file.parent / name)) as out:
            out.write(body)
        page = Page(body, source.describe()["url"])
        saved.append(replace(taught.get(id(source.page), Example(page, [])), page=page, name=name))
    replace(examples, examples=saved).save(file)


def open_examples(
    file: Path, workspace: Workspace, sources: OpenPages, *, is_rendered: bool
) -> dict[str, Any]:
    """`is_rendered` is whether a run reads such pages in a browser, which no saved page says."""
    for name in _page_names(file):
        workspace.inside(file.parent / name.replace("\\", "/"))
    examples = Examples.load(file)
    sheets = []
    for example in examples.examples:
        is_file = example.page.url.startswith("file:")
        name = re.sub(r"\b[0-9a-f]{12}\.", "", Path(example.name).name) if is_file else ""
        client = None if is_file else _client_for(example.page.url, file, workspace)
        source = sources.add(Source(example.page, client, name if "." in name else "", is_rendered))
        wrong = [
            {"column": each.column, "node": _node_at(each.at, source)} for each in example.wrong
        ]
        sheets.append(
            {
                "page": source.describe(),
                "rows": _editable(list(example.objects), source),
                "wrong": [each for each in wrong if each["node"] is not None],
                "complete": example.complete,
                "partial": example.partial or not example.objects,
            }
        )
    objects = [each for example in examples.examples for each in example.objects]
    scheme = Heading.of(infer_scheme(json.loads(json.dumps(objects)), given=examples.scheme))
    return {"scheme": scheme, "types": examples.types, "sheets": sheets}


def _client_for(url: str, examples: Path, workspace: Workspace) -> PersonClient:
    """More pages are then fetched as the site's script would fetch them."""
    client = PersonClient(url, workspace.settings)
    with suppress(InputError):  # a site may have no script, or one that is being mended
        script = workspace.inside(examples.with_name(SITE_FILE))
        client.imitate(workspace.bind(read_script(script), script, {}))
    return client


def _editable(cell: Any, source: Source) -> Any:
    if isinstance(cell, list):
        return [_editable(each, source) for each in cell]
    if isinstance(cell, dict):
        return {"cells": {name: _editable(each, source) for name, each in cell.items()}}
    if isinstance(cell, Pinned):
        node = _node_at(cell.at, source)
        offered = [] if node is None else choices(source, source.element(node), "")
        kind = next((each.kind for each in offered if each.text == cell), None)
        return {"text": str(cell), "node": node, "attribute": cell.attribute, "kind": kind}
    return {"text": cell, "node": None, "attribute": None}


def _node_at(selector: str, source: Source) -> int | None:
    with suppress(ValueError):
        if (element := source.page.document.select_one(selector)) is not None:
            return source.numbers[element]
    return None


def _page_names(file: Path) -> list[str]:
    """The files that loading would read. Loading itself reports a file that is ill-formed."""
    with suppress(ValueError, RecursionError):
        match json.loads(read_text(file), parse_int=str, parse_float=str, strict=False):
            case {"examples": list(entries)}:
                return [str(each.get("page")) for each in entries if isinstance(each, dict)]
    return []
