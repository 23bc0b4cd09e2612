"""Scrapy's feeds in CSV, Parquet and .xlsx, written as `desdl export` writes them."""

from collections.abc import Mapping, Sequence
from io import BytesIO
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryFile
from typing import Any

from itemadapter import ItemAdapter
from scrapy.exporters import BaseItemExporter, CsvItemExporter
from scrapy.settings import BaseSettings

from desdl_scrapy.errors import InputError
from desdl_scrapy.files import is_file, local_path
from desdl_scrapy.tables.files.csv_writer import as_cell, flat_columns, flat_rows, headings
from desdl_scrapy.tables.files.spool import Spool
from desdl_scrapy.tables.repository import format_of, write_objects


class CsvExporter(CsvItemExporter):
    """Unnested, with every column and no formula. Scrapy's own keeps the first item's columns."""

    def __init__(self, file: BytesIO, **options: Any) -> None:
        super().__init__(file, **options)
        self._spool = Spool()

    def export_item(self, item: Any) -> None:
        next(self._spool.keep([ItemAdapter(item).asdict()]))

    def finish_exporting(self) -> None:
        with self._spool as objects:
            paths = flat_columns(objects)
            names = headings(paths)
            self.fields_to_export = self.fields_to_export or {name: as_cell(name) for name in names}
            for row in (row for each in objects for row in flat_rows(each)):
                cells = (as_cell(row.get(path)) for path in paths)
                super().export_item(dict(zip(names, cells, strict=True)))
        super().finish_exporting()


class _WholeFileExporter(BaseItemExporter):
    """Writes a format that cannot be added to, once every item has come."""

    file_format: str

    def __init__(self, file: BytesIO, **options: Any) -> None:
        super().__init__(dont_fail=True, **options)
        self._file = file
        self._spool = Spool()

    def export_item(self, item: Any) -> None:
        record = ItemAdapter(item).asdict()
        if fields := self.fields_to_export:
            titles = fields if isinstance(fields, Mapping) else {name: name for name in fields}
            record = {title: record.get(name) for name, title in titles.items()}
        next(self._spool.keep([record]))

    def finish_exporting(self) -> None:
        if self._file.seekable() and self._file.tell():
            raise _cannot_add_to(f"a feed in .{self.file_format}")
        # Scrapy may have opened the feed for appending, and a zip file's writer goes back.
        with self._spool as objects, TemporaryFile() as draft:
            write_objects(objects, draft, self.file_format)
            draft.seek(0)
            copyfileobj(draft, self._file)


class ParquetExporter(_WholeFileExporter):
    file_format = "parquet"


class WorkbookExporter(_WholeFileExporter):
    file_format = "xlsx"


_WHOLE_FILE_EXPORTERS = {"parquet": ParquetExporter, "xlsx": WorkbookExporter}
EXPORTERS: dict[str, int | str | None] = {
    name: f"{__name__}.{exporter.__name__}"
    for name, exporter in {"csv": CsvExporter, **_WHOLE_FILE_EXPORTERS}.items()
}


def allow_feeds(settings: BaseSettings, append_to: Sequence[str], overwrite: Sequence[str]) -> None:
    """Lets -o and -O name our formats, which Scrapy checks before any add-on is loaded.

    Raises InputError for a feed that would only fail once the run was over.
    """
    for name in _WHOLE_FILE_EXPORTERS:
        settings["FEED_EXPORTERS"].setdefault(name, EXPORTERS[name], "addon")
    for feed in (*append_to, *overwrite):
        if Path(feed).suffix[1:] in _WHOLE_FILE_EXPORTERS:
            format_of(Path(feed))
            is_local = feed.startswith("file:") or "://" not in feed
            if feed in append_to and is_local and is_file(local_path(feed)):
                raise _cannot_add_to(feed)


def _cannot_add_to(feed: str) -> InputError:
    return InputError(f"{feed} cannot be added to", cure="replace it with -O, or name a new file")
