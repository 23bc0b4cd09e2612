"""What a page says for machines: JSON-LD, microdata, meta tags and the state of its scripts.

JSON-LD and microdata are read into the same items, and a path such as `Recipe.author` means the
same in both. So a rule outlasts a change from one to the other, and the many ways in which sites
write one property.
"""

import html
import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from desdl_scrapy.errors import PageError
from desdl_scrapy.page.embedded_json import decode_entities
from desdl_scrapy.page.page import Page
from desdl_scrapy.page.tree import Document, Element, collapse, visible_text
from desdl_scrapy.wrapper.script_state import json_at, state_roots, state_values

MAX_DEPTH = 8  # of items inside items
MAX_FACTS = 20_000  # listed for one item, since references can multiply without bound

# Types that a site puts on all of its pages, and that so tell nothing of one page.
_SITE_TYPES = frozenset(
    """BreadcrumbList Comment ImageObject ItemList ListItem Organization Person SearchAction
    SiteNavigationElement VideoObject WebPage WebSite WPFooter WPHeader WPSideBar""".split()  # noqa: SIM905
)
_TYPE_FAMILIES = {
    "Article": re.compile(r"\w*Article|\w*BlogPosting"),
    "Organization": re.compile(r"\w*Organization|Corporation|OnlineStore"),
    "Product": re.compile(r"ProductGroup|IndividualProduct|ProductModel"),
    "WebPage": re.compile(r"\w+Page"),
}
_SUPERSEDED = {"ingredients": "recipeIngredient", "reviews": "review", "actors": "actor"}
_VALUE_ATTRIBUTES = {
    **dict.fromkeys(("a", "area", "link"), "href"),
    **dict.fromkeys(("audio", "embed", "iframe", "img", "source", "video"), "src"),
    **dict.fromkeys(("data", "meter"), "value"),
    "time": "datetime",
}
_MARKUP = re.compile(r"(?i)</[a-z][a-z0-9]*>|<(?:br|p|img)\b[^<>]*>")


class Fact(NamedTuple):
    """A value as it is written, and the element that holds it. `order` is its turn in a script."""

    written: str
    element: Element
    order: int = 0

    @property
    def text(self) -> str:
        """The value with entities decoded and markup removed."""
        return plain_text(self.written)


@dataclass(eq=False)
class Item:
    """A thing that JSON-LD or microdata describes. `type` is a family, such as "Article"."""

    type: str
    element: Element
    properties: dict[str, list["Item | Fact"]] = field(default_factory=dict)

    def facts(self, path: str) -> list[Fact]:
        """The values at a dotted path. An item stands for its text or name, a list for its own."""
        found: list[Item | Fact] = [self]
        for name in path.split("."):
            items = (each for each in found if isinstance(each, Item))
            values = (value for item in items for value in item.properties.get(name, ()))
            found = list(islice(values, MAX_FACTS))
        for _ in range(MAX_DEPTH):
            if all(isinstance(each, Fact) for each in found):
                break
            values = (value for each in found for value in _standing_for(each))
            found = list(islice(values, MAX_FACTS))
        return [each for each in found if isinstance(each, Fact) and each.text]

    def paths(self) -> list[str]:
        """Each path that may have facts, less those that repeat a shorter one."""
        paths: dict[str, None] = {}
        waiting = [("", self, 0)]
        for above, item, depth in islice(waiting, MAX_FACTS):
            for name, values in item.properties.items():
                if above and values is _standing_for(item):
                    continue
                paths[above + name] = None
                inner = (each for each in values if isinstance(each, Item))
                if depth < 3 and name not in ("isPartOf", "mainEntityOfPage"):
                    waiting.extend((f"{above}{name}.", each, depth + 1) for each in inner)
        return list(paths)


def _standing_for(value: Item | Fact) -> list[Item | Fact]:
    if isinstance(value, Fact):
        return [value]
    names = ("itemListElement", "text", "@value", "name", "url")
    return next(filter(None, map(value.properties.get, names)), [])


class StructuredData:
    """One page's structured data. Each part is read when it is first asked for."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._schema: dict[str, list[Fact]] = {}
        self._states: dict[Element, dict[str, list[Fact]]] = {}

    @cached_property
    def json_ld(self) -> list[Item]:
        scripts = self._document.select('script[type*="ld+json" i]')
        return _JsonLdReader().items(list({each.text: each for each in scripts}.values()))

    @cached_property
    def microdata(self) -> list[Item]:
        return _microdata_items(self._document)

    @cached_property
    def meta(self) -> dict[str, list[Fact]]:
        """The `meta` tags, by their name or property in lower case."""
        tags = defaultdict(list)
        for tag in self._document.select("meta[content]"):
            for name in {(tag.attr(key) or "").lower() for key in ("name", "property")} - {""}:
                tags[name].append(Fact(tag.attr("content") or "", tag))
        return dict(tags)

    @cached_property
    def subjects(self) -> dict[str, Item]:
        """By type, the items that the page may be about: those that are alone of their type."""
        subjects = {}
        for items in (self.microdata, self.json_ld):
            by_type = defaultdict(list)
            for item in items:
                if item.type and item.type not in _SITE_TYPES:
                    by_type[item.type].append(item)
            for type, alike in by_type.items():
                if len({fact.text for item in alike for fact in item.facts("name")}) <= 1:
                    subjects[type] = alike[0]
        return subjects

    def schema(self, path: str) -> list[Fact]:
        """The values at a path that starts with a type: JSON-LD's, or else microdata's."""
        if path not in self._schema:
            self._schema[path] = _facts(self.json_ld, path) or _facts(self.microdata, path)
        return self._schema[path]

    def currency_of(self, price_path: str) -> str:
        """The code of the currency of the prices at a path, if they all have the same."""
        facts = self.schema(f"{price_path.rpartition('.')[0]}.priceCurrency")
        codes = {fact.text.upper() for fact in facts}
        return codes.pop() if len(codes) == 1 else ""

    def schema_paths(self) -> list[str]:
        items = (item for item in (*self.json_ld, *self.microdata) if item.type)
        paths = dict.fromkeys(f"{item.type}.{path}" for item in items for path in item.paths())
        return list(filter(self.schema, paths))

    @cached_property
    def state_holders(self) -> list[Element]:
        """The scripts and the other elements that have JSON in them."""
        return [each for each in self._document.select("*") if any(state_roots(each))]

    def state(self, element: Element) -> dict[str, list[Fact]]:
        """By path, the values of the JSON in a script, or in an element's attributes."""
        if element not in self._states:
            facts = defaultdict(list)
            scalars = (each for root in state_roots(element) for each in state_values(*root))
            for order, (path, written) in enumerate(scalars):
                facts[path].append(Fact(written, element, order))
            self._states[element] = dict(facts)
        return self._states[element]


_KNOWN: WeakKeyDictionary[Page, StructuredData] = WeakKeyDictionary()


def structured_data(page: Page) -> StructuredData:
    """The page's structured data, which is kept for as long as the page is."""
    if page not in _KNOWN:
        _KNOWN[page] = StructuredData(page.document)
    return _KNOWN[page]


def plain_text(written: str) -> str:
    """Sites put entities, and even whole paragraphs of HTML, into JSON's strings."""
    text = decode_entities(written)
    if "<" in text and _MARKUP.search(text):
        with suppress(PageError):
            return visible_text(Page(f"<body>{text}", content_type="text/html").document)
    return collapse(decode_entities(text))


def _facts(items: list[Item], path: str) -> list[Fact]:
    """The values at a path. Two plug-ins may write the same item, which then counts once."""
    type, _, rest = path.partition(".")
    found: dict[tuple[str, ...], list[Fact]] = {}
    for item in items:
        if item.type == type and (facts := item.facts(rest)):
            found.setdefault(tuple(each.written for each in facts + item.facts("name")), facts)
    return [fact for facts in found.values() for fact in facts]


def _type_of(written: Any) -> str:
    types = written.split() if isinstance(written, str) else written
    if not isinstance(types, list) or not types:
        return ""
    families = [_family(_local_name(str(each))) for each in types]
    return min(families, key=lambda each: (each in _SITE_TYPES, each == "Article"))


def _family(type: str) -> str:
    type = type[:1].upper() + type[1:]
    return next((name for name, each in _TYPE_FAMILIES.items() if each.fullmatch(type)), type)


def _local_name(name: str) -> str:
    name = re.split(r"[/#:]", name.rstrip("/"))[-1]
    return _SUPERSEDED.get(name, name)


def _with_main_entities(items: list[Item]) -> list[Item]:
    inner = (each for item in items for each in item.properties.get("mainEntity", ()))
    return list(dict.fromkeys([*items, *(each for each in inner if isinstance(each, Item))]))


class _JsonLdReader:
    """Reads JSON-LD, and puts in the place of each reference the item that it names."""

    def __init__(self) -> None:
        self._by_id: dict[str, Item] = {}
        self._references: list[tuple[list[Item | Fact], int, str]] = []
        self._count = 0

    def items(self, scripts: list[Element]) -> list[Item]:
        items = []
        for script in scripts:
            text = script.text.replace("<![CDATA[", "", 1)
            document = json_at(text, start.start()) if (start := re.search(r"[\[{]", text)) else []
            for node in _listed(document):
                graph = _listed(node.get("@graph", [])) if isinstance(node, dict) else []
                nodes = (each for each in (node, *graph) if isinstance(each, dict))
                items += [self._item(each, script, 0) for each in nodes]
        for values, index, id in self._references:
            values[index] = self._by_id.get(id, values[index])
        return _with_main_entities(items)

    def _item(self, node: dict[str, Any], script: Element, depth: int) -> Item:
        item = Item(_type_of(node.get("@type")), script)
        for key, written in node.items():
            if key.startswith("@") and key != "@value":
                continue
            values = item.properties.setdefault(_local_name(key), [])
            for each in _listed(written):
                if isinstance(each, str):
                    self._count += 1
                    values.append(Fact(each, script, self._count))
                elif isinstance(each, dict) and depth < MAX_DEPTH:
                    if "@id" in each and each.keys() <= {"@id", "@type"}:
                        self._references.append((values, len(values), str(each["@id"])))
                    values.append(self._item(each, script, depth + 1))
        if "@id" in node and item.properties:
            self._by_id.setdefault(str(node["@id"]), item)
        return item


def _listed(value: Any) -> list[Any]:
    """A value or a list, and a list of lists too, as one list."""
    outer = value if isinstance(value, list) else [value]
    return [each for inner in outer for each in (inner if isinstance(inner, list) else [inner])]


def _microdata_items(document: Document) -> list[Item]:
    items: dict[Element, Item] = {}
    top = []
    for element in document.select("[itemscope], [itemprop]"):
        value: Item | Fact
        if element.attr("itemscope") is None:
            value = Fact(_microdata_value(element), element)
        else:
            value = items[element] = Item(_type_of(element.attr("itemtype")), element)
        parent = element.parent
        scope = parent.closest("[itemscope]") if isinstance(parent, Element) else None
        if scope is not None and (names := element.attr("itemprop")):
            for name in names.split():
                items[scope].properties.setdefault(_local_name(name), []).append(value)
        elif isinstance(value, Item):
            top.append(value)
    return _with_main_entities(top)


def _microdata_value(element: Element) -> str:
    """Sites put `content` on any element, and a name on a link, against the standard."""
    if (content := element.attr("content")) is not None:
        return content
    is_named_link = element.tag == "a" and element.attr("itemprop") in ("name", "author", "brand")
    attribute = None if is_named_link else _VALUE_ATTRIBUTES.get(element.tag)
    return (attribute and element.attr(attribute)) or html.escape(visible_text(element))
