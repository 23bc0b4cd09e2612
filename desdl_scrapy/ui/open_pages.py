"""The pages that the tabs have open. Each is kept on disk too, so that it outlasts the server."""

import json
import re
from collections import OrderedDict
from threading import RLock

from desdl_scrapy.errors import InputError, PageError
from desdl_scrapy.files import writing
from desdl_scrapy.page.page import Page
from desdl_scrapy.ui.client import PersonClient
from desdl_scrapy.ui.sources import Source
from desdl_scrapy.ui.workspace import Workspace

MAX_ELEMENTS = 200_000
PAGES_IN_MEMORY, PAGES_ON_DISK = 100, 500


class OpenPages:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._open: OrderedDict[str, Source] = OrderedDict()
        self._lock = RLock()

    def add(self, source: Source) -> Source:
        if len(source.elements) > MAX_ELEMENTS:
            cause = f"the page has over {MAX_ELEMENTS:,} elements, and cannot be shown"
            raise PageError(cause, cure="use a shorter page of the same kind")
        facts = source.describe() | {"name": source.name, "isXml": source.page.is_xml}
        with self._lock:
            with writing(self._workspace.scratch("pages", PAGES_ON_DISK) / source.id) as file:
                file.write(json.dumps(facts).encode() + b"\n" + source.saved_form())
            return self._hold(source)

    def __getitem__(self, id: str) -> Source:
        with self._lock:
            return self._hold(self._open.get(id) or self._read(id))

    def _hold(self, source: Source) -> Source:
        self._open[source.id] = source
        self._open.move_to_end(source.id)
        if len(self._open) > PAGES_IN_MEMORY:
            self._open.popitem(last=False)
        return source

    def _read(self, id: str) -> Source:
        """Its cookies were never written down, so a walk goes on from it signed out."""
        file = self._workspace.scratch("pages", PAGES_ON_DISK) / id
        if not re.fullmatch(r"[\w-]{1,40}", id) or not file.is_file():
            raise InputError("this page is no longer open", cure="close it, and open it again")
        file.touch()
        heading, _, body = file.read_bytes().partition(b"\n")
        facts = json.loads(heading)
        page = Page(body, facts["url"], "application/xml" if facts["isXml"] else "")
        client = PersonClient(page.url, self._workspace.settings) if facts["isLive"] else None
        return Source(page, client, facts["name"], facts["isRendered"], facts["notes"], id)
