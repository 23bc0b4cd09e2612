"""Keeps a run's responses in its archive, and answers a later run's requests from there."""

import gzip
from contextlib import suppress
from pathlib import Path
from typing import Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.responsetypes import responsetypes

from desdl_scrapy.crawl.flights import FLIGHT, Flight
from desdl_scrapy.crawl.parts import report_of, site_of
from desdl_scrapy.crawl.responses import NOT_A_PAGE, PastLimitError
from desdl_scrapy.digests import digest
from desdl_scrapy.errors import InputError, PageError
from desdl_scrapy.logs import logger, printable
from desdl_scrapy.page.page import MAX_UNPACKED_BYTES
from desdl_scrapy.project import project_root
from desdl_scrapy.runs import archive
from desdl_scrapy.runs.invocations import Purpose
from desdl_scrapy.script.secrets import Secrets
from desdl_scrapy.web.addresses import without_login
from desdl_scrapy.web.compression import decompress

_LOGIN_HEADERS = (b"set-cookie", b"set-cookie2", b"authorization", b"authentication-info")


class ArchivingMiddleware:
    """It sees each response once that is decompressed, so that secrets can be found in it."""

    def __init__(self, crawler: Crawler, folder: str) -> None:
        self._site, self._report = site_of(crawler), report_of(crawler)
        self._is_limited = bool(crawler.settings.getint("DESDL_LIMIT"))
        self._folder, self._path = folder, project_root() / Path(folder).expanduser()
        self._writer: archive.ArchiveWriter | None = None
        self._failure: OSError | None = None
        try:
            self._path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            cause = f"DESDL_ARCHIVE cannot be made a folder ({error.strerror})"
            raise InputError(cause, at=folder, cure="name another") from error

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not crawler.settings["DESDL_ARCHIVE"] or crawler.settings["DESDL_REPLAY"]:
            raise NotConfigured
        middleware = cls(crawler, str(crawler.settings["DESDL_ARCHIVE"]))
        crawler.signals.connect(middleware.close, signals.spider_closed)
        return middleware

    def process_response(self, request: Request, response: Response) -> Response:
        flight: Flight | None = request.meta.get(FLIGHT)
        is_stand_in = flight and flight.invocation.pending.scene
        if not (is_stand_in or self._failure):
            try:
                self._write(request, response, flight)
            except OSError as error:
                self._failure = error
        return response

    def close(self) -> None:
        """A failure is reported only now, so that it does not keep the harvest from its tables."""
        try:
            if self._writer:
                self._writer.close()
        except OSError as error:
            self._failure = error
        if self._failure:
            cause = f"the archive in {self._folder} is not whole ({self._failure.strerror})"
            self._report.errors.append(cause)

    def _write(self, request: Request, response: Response, flight: Flight | None) -> None:
        if (run := self._report.run) is None:  # an extension's request, before the run has begun
            return
        if self._writer is None:
            about = archive.ArchivedRun(run.id, self._site.public_parameters, self._is_limited)
            self._writer = archive.ArchiveWriter(archive.folder_of(self._path, run), about)
        secrets = self._site.secrets
        headers = [
            (name, _masked(secrets, value))
            for name, values in response.headers.items()
            for value in values
            if name.lower() not in _LOGIN_HEADERS
        ]
        body = _masked_body(secrets, response.body)
        purpose = flight.invocation.pending.purpose if flight else Purpose.HARVEST
        self._writer.write(
            secrets.redact(without_login(request.url)),
            _name(request, secrets),
            archive.ArchivedResponse(response.status, headers, body),
            is_retry=purpose is Purpose.RETRY,
        )
        if flight:
            flight.invocation.counts.archived[self._folder] += 1


class ArchiveReplayMiddleware:
    """For a DESDL_REPLAY that names a run's folder in an archive."""

    def __init__(self, folder: Path, secrets: Secrets) -> None:
        self._is_limited = archive.read_archived_run(folder).is_limited
        self._reader = archive.ArchiveReader(folder)
        self._secrets = secrets

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not ((folder := crawler.settings["DESDL_REPLAY"]) and archive.is_archive(Path(folder))):
            raise NotConfigured
        return cls(Path(folder), site_of(crawler).secrets)

    def process_request(self, request: Request) -> Response:
        if answer := self._reader.answer(_name(request, self._secrets)):
            response = Response(request.url, answer.status, body=answer.body)
            for name, value in answer.headers:
                response.headers.appendlist(name, value)
            return response.replace(cls=responsetypes.from_args(response.headers, request.url))
        if self._is_limited and FLIGHT in request.meta:
            raise PastLimitError
        if request.meta.get(NOT_A_PAGE):  # its page may be read without it
            logger.warning("%s is not in the archive", printable(request.url))
        raise PageError("it is not in the archive")


def _name(request: Request, secrets: Secrets) -> str:
    """The same whatever the secrets' values are."""
    flight: Flight | None = request.meta.get(FLIGHT)
    headers = getattr(flight.invocation.pending.target, "headers", ()) if flight else ()
    parts = request.method, without_login(request.url), request.body.decode("latin-1"), headers
    return digest(secrets.redact(parts))


def _masked(secrets: Secrets, data: bytes) -> bytes:
    masked: bytes = secrets.redact(data.decode("latin-1")).encode("latin-1") if secrets else data
    return masked


def _masked_body(secrets: Secrets, body: bytes) -> bytes:
    """A page may itself be a gzip file, as a sitemap often is."""
    if secrets:
        with suppress(PageError):  # it is none
            unpacked = decompress(body, "gzip", MAX_UNPACKED_BYTES)
            masked = _masked(secrets, unpacked)
            return body if masked == unpacked else gzip.compress(masked)
    return _masked(secrets, body)
