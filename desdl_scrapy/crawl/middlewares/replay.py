"""Records a run's pages in a folder, and plays them back with no network."""

import mimetypes
from collections import defaultdict
from pathlib import Path
from typing import Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.responsetypes import responsetypes

from desdl_scrapy.crawl.parts import site_of
from desdl_scrapy.digests import digest
from desdl_scrapy.errors import PageError
from desdl_scrapy.files import read_bytes, writing
from desdl_scrapy.page.page import MAX_PAGE_BYTES
from desdl_scrapy.runs.archive import is_archive
from desdl_scrapy.runs.recording import Recorded, Recording
from desdl_scrapy.runs.site import Site
from desdl_scrapy.script.syntax import ResponseHeader, Var

# Cookies are left out: a recording is committed, and a session's token must not be.
_KEPT_HEADERS = ("Content-Type", "Content-Encoding", "Location", "Access-Control-Allow-Origin")


class ReplayMiddleware:
    """Stands next to the network. DESDL_RECORD or DESDL_REPLAY names the folder."""

    def __init__(self, site: Site, folder: Path, limit: int | None, *, replays: bool) -> None:
        self._site = site
        sources = (step.source for step in site.script.steps() if isinstance(step, Var))
        read = {each.name.title() for each in sources if isinstance(each, ResponseHeader)}
        self._kept_headers = (*_KEPT_HEADERS, *sorted(read - {"Set-Cookie"}))
        self._folder = folder
        self._replays = replays
        self._unplayed: dict[str, list[Recorded]] = defaultdict(list)
        self._recording = Recording(self._site.public_parameters, limit, [])
        for each in Recording.load(folder).responses if replays else ():
            self._unplayed[each.request].append(each)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        record, replay = crawler.settings["DESDL_RECORD"], crawler.settings["DESDL_REPLAY"]
        if not (record or replay) or (replay and is_archive(Path(replay))):
            raise NotConfigured
        limit = crawler.settings.getint("DESDL_LIMIT") or None
        middleware = cls(site_of(crawler), Path(record or replay), limit, replays=not record)
        crawler.signals.connect(middleware.close, signals.spider_closed)
        return middleware

    def process_request(self, request: Request) -> Response | None:
        if request.url.startswith("file:"):
            return None
        if not self._replays:
            request.headers["Accept-Encoding"] = "identity"  # so that a person can read the files
            return None
        if not (answers := self._unplayed[self._name(request)]):
            raise PageError("it is not in the recording", cure="record the site again")
        answer = answers.pop(0) if len(answers) > 1 else answers[0]
        body = read_bytes(self._folder / Path(answer.file).name, MAX_PAGE_BYTES)
        response = Response(request.url, answer.status, answer.headers, body)
        return response.replace(cls=responsetypes.from_args(response.headers, request.url))

    def process_response(self, request: Request, response: Response) -> Response:
        was_fetched = "download_latency" in request.meta
        if was_fetched and not self._replays and not request.meta.get("dont_obey_robotstxt"):
            self._record(request, response)
        return response

    def close(self) -> None:
        if not self._replays:
            self._recording.save(self._folder)

    def _record(self, request: Request, response: Response) -> None:
        redact, responses = self._site.secrets.redact, self._recording.responses
        values = {name: b", ".join(response.headers.getlist(name)) for name in self._kept_headers}
        headers = redact({name: value.decode("latin-1") for name, value in values.items() if value})
        suffix = mimetypes.guess_extension(headers.get("Content-Type", "").partition(";")[0])
        name = f"{len(responses):04}{suffix or '.txt'}"
        with writing(self._folder / name) as file:
            file.write(redact(response.body.decode("latin-1")).encode("latin-1"))
        responses.append(Recorded(self._name(request), response.status, headers, name))

    def _name(self, request: Request) -> str:
        url, body = self._site.secrets.redact([request.url, request.body.decode("latin-1")])
        return f"{request.method} {url}" + (f" {digest(body)}" if body else "")
