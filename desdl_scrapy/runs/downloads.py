"""Turns the addresses in a record's `TYPE="file"` columns into the paths of their files."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any

from desdl_scrapy.page.urls import scheme_of
from desdl_scrapy.script.grammar import FILE_TYPE
from desdl_scrapy.script.syntax import Script
from desdl_scrapy.script.variables import Value

# Given a file's address and its page's, it stores the file. None: the site has no such file.
Downloader = Callable[[str, str], Awaitable[str | None]]


class Downloads:
    def __init__(self, script: Script, download: Downloader) -> None:
        self._download = download
        self._inner = {path for path, type in script.inner_types.items() if type == FILE_TYPE}

    async def of(self, value: Value, page_url: str) -> Value:
        if value.type == FILE_TYPE:
            return replace(value, content=await self._files(value.content, page_url))
        if self._inner:
            return replace(value, content=await self._table(value.content, value.name, page_url))
        return value

    async def _files(self, cell: Any, page_url: str) -> Any:
        if isinstance(cell, list):
            return [path for each in cell if (path := await self._files(each, page_url))]
        # A page may hold a placeholder such as `data:`, and only a file may lead to a file.
        is_fetched = cell and scheme_of(str(cell)) in ("http", "https", scheme_of(page_url))
        return await self._download(cell, page_url) if is_fetched else None

    async def _table(self, cell: Any, path: str, page_url: str) -> Any:
        if path in self._inner:
            return await self._files(cell, page_url)
        if not (cell and isinstance(cell, list) and isinstance(cell[0], dict)):
            return cell
        return [
            {name: await self._table(row[name], f"{path}.{name}", page_url) for name in row}
            for row in cell
        ]
