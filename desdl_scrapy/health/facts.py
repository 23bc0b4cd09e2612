"""What is remembered of a page, so that a later run can tell whether it is the same page.

Nothing here looks at what a page's words mean, so the rules hold in any language.
"""

import re
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from urllib.parse import unquote_plus

from desdl_scrapy.errors import PageError
from desdl_scrapy.health.shapes import rows_of
from desdl_scrapy.page.page import Page
from desdl_scrapy.page.tree import Element, ancestors, visible_text
from desdl_scrapy.tables.scheme import Object

SHORTEST_LABEL = 4  # a shorter one turns up on any page by chance
LONGEST_LABEL = 80

_WORD = re.compile(r"[^\W\d_]+")
_FIGURES = re.compile(r"\d+")


@dataclass(slots=True)
class Facts:
    """A page's records and links are known by their hashes, in the page's order."""

    name: str = ""
    markup: str = ""  # around its first value
    records: list[int] = field(default_factory=list)  # of the KEY, or else of all own values
    labels: list[str] = field(default_factory=list)  # the KEYs or their stand-ins, as text
    has_key: bool = False
    columns: list[str] = field(default_factory=list)  # those that some record fills
    values: list[int] = field(default_factory=list)  # kept only for a page of one record
    currencies: dict[str, list[str]] = field(default_factory=dict)  # by column, one a record
    links: list[int] = field(default_factory=list)  # to other services
    own_links: list[int] = field(default_factory=list)  # to its own service
    words: list[int] = field(default_factory=list)  # kept only for a page that gives nothing
    address_words: list[int] = field(default_factory=list)
    landing: int | None = None  # the address that it was redirected to
    url: str = ""  # kept only if a pager led to it, so that it can be asked for again
    shared: list[int] = field(default_factory=list)  # keys that are stored under another page
    findings: str = ""  # as `runs.carrying` writes them, if the page may be carried over

    @property
    def gives(self) -> int:
        return len(self.records) + len(self.links)

    @property
    def is_empty(self) -> bool:
        return not (self.gives or self.own_links)

    def reads_as(self, other: "Facts") -> bool:
        """Whether two pages that give nothing differ only in the words of their own addresses."""
        differing = set(self.words) ^ set(other.words)
        return bool(self.words) and differing <= {*self.address_words, *other.address_words}


def name_of(page: Page) -> str:
    """A hash of a page's title and first heading without their figures, or of JSON's members."""
    try:
        if page.is_json:
            members = page.json if isinstance(page.json, dict) else {"": page.json}
            parts = sorted(f"{name}:{_has_list(each)}" for name, each in members.items())
        else:
            found = map(page.document.select_one, ("title", "h1"))
            parts = [word for each in found if each for word in _WORD.findall(each.text)]
    except PageError:
        return ""
    return f"{_checksum(' '.join(parts)):x}" if parts else ""


def _has_list(member: object) -> bool:
    """In an envelope such as GraphQL's `data`, an error has null where the list was."""
    waiting = [member]
    while waiting:
        if isinstance(each := waiting.pop(), list):
            return True
        waiting += each.values() if isinstance(each, dict) else ()
    return False


def text_of(page: Page) -> str:
    return page.text if page.is_json or not page.is_readable else visible_text(page.document)


def words_of(text: str) -> list[int]:
    return sorted({_checksum(word) for word in _WORD.findall(text.casefold())})


def words_of_address(request: str) -> list[int]:
    return words_of(unquote_plus(request))


def markup_of(element: Element) -> str:
    """The element's tag, and a hash of the tags and classes from it up to the root."""
    steps = [f"{each.tag}.{each.attr('class') or ''}" for each in (element, *ancestors(element))]
    return f"{element.tag} {_checksum(_FIGURES.sub('', ' '.join(steps))):x}"


def has_markup(page: Page, markup: str) -> bool:
    tag = markup.partition(" ")[0]
    return bool(tag) and any(markup_of(each) == markup for each in page.document.find_all(tag))


def stand_in_column(records: Sequence[Object]) -> str | None:
    """The column that best tells records apart: the most varied, and then the longest.

    Text goes before a number that is hardly more varied, since a number may well be a price.
    """

    def telling(column: str) -> tuple[float, int]:
        cells = [each[column] for each in records if column in each]
        texts, weight = set(map(str, cells)), 1 if isinstance(cells[0], str) else 0.5
        return weight * len(texts), sum(min(len(text), LONGEST_LABEL) for text in texts)

    atoms = (name for each in records for name, cell in each.items() if type(cell) in (str, int))
    return max(
        (name for name in dict.fromkeys(atoms) if name[:1] != "_"), key=telling, default=None
    )


def currencies_of(record: Object) -> dict[str, str]:
    """Each column's first currency, by its dotted path."""
    found: dict[str, str] = {}
    for table, row in rows_of(record):
        for column, code in (row.get("_currency") or {}).items():
            if isinstance(code, str):
                found.setdefault(table + column, code)
    return found


def shown_labels(page: Page, labels: Iterable[str]) -> list[str]:
    """Those that stand on the page as whole words, in its text or in its source."""
    text = text_of(page)

    def is_shown(label: str) -> bool:
        # An error page often has its own address in its source.
        places = (text,) if label in page.url else (text, page.text)
        whole = rf"(?<![0-9A-Za-z]){re.escape(label)}(?![0-9A-Za-z])"
        return any(label in place and re.search(whole, place) for place in places)

    return [each for each in labels if len(each) >= SHORTEST_LABEL and is_shown(each)]


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode(errors="surrogatepass"))
