"""DEByE's Example Generator: learns a pattern from known objects, with no person's examples."""

import random
from collections.abc import Callable, Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import TypeVar

from desdl_scrapy.errors import InputError
from desdl_scrapy.files import MEGABYTE
from desdl_scrapy.page.page import Page
from desdl_scrapy.tables.scheme import Object, Table
from desdl_scrapy.wrapper.bootstrap.assembler import Assembler
from desdl_scrapy.wrapper.bootstrap.confidence import TooLittleOverlapError, check_overlap, judge
from desdl_scrapy.wrapper.bootstrap.conversions import types_for
from desdl_scrapy.wrapper.bootstrap.indexed_pages import IndexedPage
from desdl_scrapy.wrapper.bootstrap.result import Bootstrapped
from desdl_scrapy.wrapper.bootstrap.source import KnownObjects
from desdl_scrapy.wrapper.bootstrap.teaching import Teacher

__all__ = ["Bootstrapped", "TooLittleOverlapError", "bootstrap", "sample"]

T = TypeVar("T")

_MOST_PAGES = 60
_MOST_BYTES = 6 * MEGABYTE
_LEAST_PAGES = 6  # these are studied whatever their size


def bootstrap(
    source: Iterable[Object],
    pages: Sequence[Page],
    *,
    scheme: Table | None = None,
    types: Mapping[str, str] = MappingProxyType({}),
) -> Bootstrapped:
    """Finds objects of the source on the pages, and learns a pattern from them.

    The source is read once. With a `scheme`, only its columns are sought, and the pattern has it.
    Raises TooLittleOverlapError sooner than give a pattern that may be wrong.
    """
    if not (indexed_pages := [IndexedPage(page) for page in sample(pages, lambda page: page)]):
        raise InputError("there are no pages to learn from", cure="give some pages of the site")
    known = KnownObjects(source, indexed_pages, scheme, types)
    assembler = Assembler(known)
    found_rows = assembler.objects()
    check_overlap(found_rows, known)
    types = types_for(found_rows, known)
    teacher = Teacher(
        found_rows, assembler.unknown_objects, indexed_pages, known.names, known.scheme, types
    )
    return judge(teacher, known)


def sample(sources: Sequence[T], open_page: Callable[[T], Page]) -> list[Page]:
    """The pages to study, of which no more are opened than are needed.

    They are drawn by lot, since pages that alternate between templates would defeat a stride.
    """
    chosen: dict[int, Page] = {}
    size = 0
    for index in random.Random(0).sample(range(len(sources)), len(sources)):
        page = open_page(sources[index])
        if any(page.body == each.body for each in chosen.values()) or not page.is_readable:
            continue
        size += len(page.body)
        if size > _MOST_BYTES and len(chosen) >= _LEAST_PAGES:
            break
        chosen[index] = page
        if len(chosen) == _MOST_PAGES:
            break
    return [chosen[index] for index in sorted(chosen)]
