"""A run's responses as WARC: a folder for each run, with a file for each of its workers.

Every run imports this, so warcio is imported only where it is used.
"""

import io
import json
import secrets
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from http.client import responses
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote, quote_from_bytes

from desdl_scrapy.errors import InputError
from desdl_scrapy.files import reading
from desdl_scrapy.store.history.runs import Run

_SUFFIX = ".warc.gz"
_GZIP_BITS = zlib.MAX_WBITS + 16
_PIECE_BYTES = 16 * 1024
_PRINTABLE = bytes(range(0x20, 0x7F))
# Our own fields, in the first record and in each response's.
_RUN, _REQUEST, _RETRY = "desdl-run", "Desdl-Request", "Desdl-Retry"


@dataclass(frozen=True)
class ArchivedRun:
    number: int
    parameters: dict[str, str]  # without the secrets
    is_limited: bool


@dataclass(frozen=True)
class ArchivedResponse:
    status: int
    headers: list[tuple[bytes, bytes]]
    body: bytes


class _Place(NamedTuple):
    date: str
    file: Path
    offset: int
    request: str
    is_retry: bool


def folder_of(archive: Path, run: Run) -> Path:
    """Another database has a run of the same number, so the name has its start too."""
    site = quote(run.site, safe="").replace(".", "%2E")
    return archive / site / f"{run.id}-{run.started:%Y%m%dT%H%M%SZ}"


def is_archive(folder: Path) -> bool:
    return any(folder.glob(f"*{_SUFFIX}"))


def read_archived_run(folder: Path) -> ArchivedRun:
    for file in folder.glob(f"*{_SUFFIX}"):
        for _, first in islice(_records(file), 1):
            for line in first.raw_stream.read().splitlines():
                name, _, value = line.partition(b": ")
                if name == _RUN.encode():
                    return ArchivedRun(**json.loads(value))
    cure = "if it has moved, name its new place with -s DESDL_ARCHIVE=FOLDER"
    raise InputError("there is no archive of a run here", at=folder, cure=cure)


class ArchiveWriter:
    """Each record is flushed as it is written, so a kill can cut only the last."""

    def __init__(self, folder: Path, run: ArchivedRun) -> None:
        from warcio.warcwriter import WARCWriter

        folder.mkdir(parents=True, exist_ok=True)
        name = secrets.token_hex(6) + _SUFFIX
        self._file = (folder / name).open("xb")
        self._writer = WARCWriter(self._file, warc_version="1.1")
        about = {
            "software": f"desdl-scrapy/{version('desdl-scrapy')}",
            _RUN: json.dumps(asdict(run)),
        }
        self._writer.write_record(self._writer.create_warcinfo_record(name, about))

    def write(
        self, url: str, request: str, response: ArchivedResponse, *, is_retry: bool = False
    ) -> None:
        """`request` is a digest that finds it again. The request itself may hold a login."""
        is_file = url.startswith("file:")
        record = self._writer.create_warc_record(
            url,
            "resource" if is_file else "response",
            io.BytesIO(response.body),
            len(response.body),
            warc_content_type="application/octet-stream" if is_file else "",
            warc_headers_dict={_REQUEST: request} | ({_RETRY: "true"} if is_retry else {}),
            http_headers=None if is_file else _http_head(response),
        )
        self._writer.write_record(record)

    def close(self) -> None:
        self._file.close()


class ArchiveReader:
    """Gives a request's answers in the order that they came, and then the last one again."""

    def __init__(self, folder: Path) -> None:
        self._places: dict[str, list[_Place]] = defaultdict(list)
        found = (place for file in folder.glob(f"*{_SUFFIX}") for place in _places_in(file))
        for place in sorted(found, key=lambda each: each.date):
            places = self._places[place.request]
            if place.is_retry:  # the run did not believe the page's first answers
                places[:] = [each for each in places if each.is_retry]
            places.append(place)

    def answer(self, request: str) -> ArchivedResponse | None:
        if not (places := self._places.get(request)):
            return None
        place = places.pop(0) if len(places) > 1 else places[0]
        _, record = next(_records(place.file, place.offset))
        body, head = record.raw_stream.read(), record.http_headers
        if head is None:
            return ArchivedResponse(200, [], body)
        headers = [(name.encode(), value.encode()) for name, value in head.headers]
        return ArchivedResponse(int(head.get_statuscode()), headers, body)


def _http_head(response: ArchivedResponse) -> Any:
    """Bytes beyond ASCII are escaped as a browser escapes them in a `Location`."""
    from warcio.statusandheaders import StatusAndHeaders

    headers = [
        (name.decode("latin-1"), quote_from_bytes(value, _PRINTABLE))
        for name, value in response.headers
        if name.lower() not in (b"content-length", b"transfer-encoding")
    ]
    status = f"{response.status} {responses.get(response.status, '')}".strip()
    return StatusAndHeaders(
        status, [*headers, ("Content-Length", str(len(response.body)))], "HTTP/1.1"
    )


def _places_in(file: Path) -> Iterator[_Place]:
    for offset, record in _records(file):
        fields = record.rec_headers
        if request := fields[_REQUEST]:
            yield _Place(fields["WARC-Date"], file, offset, request, _RETRY in fields)


def _records(file: Path, offset: int = 0) -> Iterator[tuple[int, Any]]:
    """Each with its offset, up to one that is cut short or damaged.

    A record is one gzip member. warcio would give its content before it has seen the checksum.
    """
    from warcio.archiveiterator import WARCIterator

    with reading(file) as stream, suppress(zlib.error):
        while True:
            stream.seek(offset)
            member, content = zlib.decompressobj(_GZIP_BITS), io.BytesIO()
            while not member.eof:
                if not (piece := stream.read(_PIECE_BYTES)):
                    return
                content.write(member.decompress(piece))
            content.seek(0)
            yield offset, next(WARCIterator(content))
            offset = stream.tell() - len(member.unused_data)
