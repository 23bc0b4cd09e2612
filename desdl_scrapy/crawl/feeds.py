"""Scrapy's CSV feed, written as `desdl export` writes CSV."""

from io import BytesIO
from typing import Any

from itemadapter import ItemAdapter
from scrapy.exporters import CsvItemExporter

from desdl_scrapy.tables.files.spool import Spool
from desdl_scrapy.tables.files.spreadsheet import as_cell, flat_columns, flat_rows, headings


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
