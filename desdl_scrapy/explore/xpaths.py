"""Paths for what a person points at: short, readable, and likely to hold on the next page too."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlsplit

from desdl_scrapy.explore.addresses import url_of
from desdl_scrapy.page.page import Page
from desdl_scrapy.page.paths import Path, Snippet
from desdl_scrapy.page.tree import Element, ancestors, collapse
from desdl_scrapy.wrapper import names

_LANDMARKS = ("nav", "main", "aside", "header", "footer", "article", "form", "table")
_NAMING_ATTRIBUTES = ("rel", "id", "name", "aria-label", "title", "alt", "value")
_CLICKABLE = "a[href], area[href], button, input, [onclick], [role=button]"
_ANCHORS_TRIED = 4
_GROUPS_OFFERED = 5
_LONGEST_LABEL = 60


@dataclass(frozen=True)
class Group:
    path: str
    members: tuple[Element, ...]


def clickable(element: Element) -> Element:
    return element.closest(_CLICKABLE) or element


def path_to(page: Page, element: Element) -> str:
    """A path to one element, by what it is called or says before where it stands."""
    paths = (f"{anchor}//{step}" for step in own_steps(element) for anchor in anchors_of(element))
    return next((path for path in paths if _means(page, path, element)), element.xpath_path())


def groups_like(page: Page, element: Element) -> list[Group]:
    """The sets that "all like this" may mean, the likeliest first."""
    kin = [each for each in page.document.find_all(element.tag) if _is_placed_alike(each, element)]
    shape = _address_shape(page, element)
    alike = {each for each in kin if _address_shape(page, each) == shape}
    wanted = alike if len(alike) > 1 else set(kin)
    paths: dict[tuple[Element, ...], str] = {}
    for path in general_paths(element):
        if element in (members := select(page, path)):
            paths.setdefault(members, path)

    def fit(members: tuple[Element, ...]) -> float:
        return len(wanted.intersection(members)) / len(wanted.union(members))

    best = sorted(paths, key=fit, reverse=True)[:_GROUPS_OFFERED]
    return [Group(paths[members], members) for members in best]


def select(page: Page, path: str) -> tuple[Element, ...]:
    found = Path(path).select(page, page.document, lambda reference: [])
    return tuple(each for each in found if isinstance(each, Element))


def text_at(page: Page, path: str) -> str:
    found = Path(path).select(page, page.document, lambda reference: [])
    return next((each.text for each in found if isinstance(each, Snippet)), "")


def _means(page: Page, path: str, element: Element) -> bool:
    """A pager is often shown twice, above and below its list, and either will do."""
    found, href = select(page, path), element.attr("href")
    if href and not href.startswith("#"):
        return element in found and all(each.attr("href") == href for each in found)
    return found == (element,)


def own_steps(element: Element) -> Iterator[str]:
    tag = tag_of(element)
    labels = {name: element.attr(name) or "" for name in _NAMING_ATTRIBUTES}
    for name, label in labels.items():
        is_lasting = name != "id" or lasting_id(element)
        is_own = name != "rel" or "next" in label.split()
        if 0 < len(label) <= _LONGEST_LABEL and is_lasting and is_own:
            yield f"{tag}[@{name}={literal(label)}]"
    if 0 < len(text := collapse(element.text)) <= _LONGEST_LABEL:
        yield f"{tag}[normalize-space()={literal(text)}]"
        yield f"{tag}[{literal(text)}]"  # which also finds it among no-break spaces
    if (image := element.select_one("img[alt]")) is not None:
        yield f"{tag}[.//img/@alt={literal(image.attr('alt') or '')}]"
    yield step_to(element)
    if isinstance(element.parent, Element):
        yield f"{step_to(element.parent)}/{tag}"


def general_paths(element: Element) -> Iterator[str]:
    """Of two that select the same, the earlier is the safer on other pages."""
    line = [element, *ancestors(element)]
    tails = [
        "/".join(step_to(each, by_column=by_column) for each in reversed(line[:length]))
        for by_column in (False, True)
        for length in (1, 2, 3)
    ]
    yield from (f"//{tail}" for tail in tails if "@" in tail)
    anchors = anchors_of(element)
    yield from (f"{anchor}//{tail}" for anchor in anchors[1:] for tail in tails)
    if start := re.match(r"[^?#\d]{2,}[/=]", element.attr("href") or ""):
        step = f"{tag_of(element)}[starts-with(@href, {literal(start[0])})]"
        yield from (f"{anchor}//{step}" for anchor in anchors)
    yield from (f"//{tail}" for tail in tails)
    steps = element.xpath_path().split("/")
    for varying in reversed(range(1, len(steps))):
        yield "/".join([*steps[:varying], steps[varying].partition("[")[0], *steps[varying + 1 :]])


def anchors_of(element: Element) -> list[str]:
    """The whole page, then the nearest named parts of it that hold the element."""
    named = (
        f"//{step}"
        for each in ancestors(element)
        if each.tag not in ("html", "body")
        and ("@" in (step := step_to(each)) or step in _LANDMARKS)
    )
    return ["", *list(named)[:_ANCHORS_TRIED]]


def step_to(element: Element, *, by_column: bool = False) -> str:
    tag = tag_of(element)
    if classes := _classes(element):
        return f"{tag}[contains(@class, {literal(classes[0])})]"
    if name := lasting_id(element):
        return f"{tag}[@id={literal(name)}]"
    if by_column and tag == "td":
        before = (each for each in element.previous_siblings if isinstance(each, Element))
        return f"td[{1 + sum(each.tag == 'td' for each in before)}]"
    return tag


def tag_of(element: Element) -> str:
    return element.tag if re.fullmatch(r"[a-z][a-z0-9-]*", element.tag) else "*"


def _classes(element: Element) -> list[str]:
    return [
        name for name in names.classes(element) if names.kind_of(name) is names.NameKind.MEANINGFUL
    ]


def lasting_id(element: Element) -> str:
    name = element.attr("id") or ""
    is_lasting = names.kind_of(name) < names.NameKind.GENERATED and not re.search(r"\d", name)
    return name if is_lasting else ""


def _is_placed_alike(one: Element, other: Element) -> bool:
    """Level by level the same tags, and no names that contradict each other."""
    lines = [one, *ancestors(one)], [other, *ancestors(other)]
    if len(lines[0]) != len(lines[1]):
        return False
    for this, that in zip(*lines, strict=True):
        ours, theirs = ({*_classes(each), lasting_id(each)} - {""} for each in (this, that))
        if this.tag != that.tag or (ours and theirs and ours.isdisjoint(theirs)):
            return False
    return True


def _address_shape(page: Page, element: Element) -> object:
    address = urlsplit(url_of(page, element))
    folders = address.path.strip("/").split("/")[:-1]
    return address.netloc, len(folders), folders[:1], sorted(dict(parse_qsl(address.query)))


def literal(text: str) -> str:
    """XPath 1.0 has no escapes."""
    if "'" not in text:
        return f"'{text}'"
    if '"' not in text:
        return f'"{text}"'
    return "concat('{}')".format(text.replace("'", "', \"'\", '"))
