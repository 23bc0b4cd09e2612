"""Where the steps that a script already has lead from a page, however their paths are spelt."""

from collections.abc import Iterator
from contextlib import suppress

from desdl_scrapy.errors import DesdlError
from desdl_scrapy.explore import xpaths
from desdl_scrapy.page.page import Page
from desdl_scrapy.page.paths import Css, Match, Path, Snippet
from desdl_scrapy.page.tree import Element
from desdl_scrapy.ui.script_text import ScriptElement


def loop_of(step: ScriptElement) -> ScriptElement | None:
    outer = step.parent
    return outer if outer is None or outer.tag == "FOREACH" else loop_of(outer)


def destination(page: Page, element: Element) -> object:
    """Two links to one address are one step, as a picture and the title under it are."""
    element = xpaths.clickable(element)
    href = element.attr("href") or "#"
    return element if href.startswith(("#", "javascript:")) else page.resolve(href)


def destinations(step: ScriptElement, page: Page) -> set[object]:
    """Of every element on the page that an INVOKE follows."""
    with suppress(DesdlError):  # a path that is being typed leads nowhere
        found = _select(step, page) if step["PATH"] else _select_by_variable(step, "URL", page)
        elements = (each.owner if isinstance(each, Snippet) else each for each in found)
        return {destination(page, each) for each in elements if isinstance(each, Element)}
    return set()


def _select(step: ScriptElement, page: Page) -> Iterator[Match]:
    """What a step's path matches, in every turn of the loops around it."""
    if not (step["PATH"] or step["CSS"]):
        yield from _select_by_variable(step, "FROM", page)
        return
    path = Path(step["PATH"]) if step["PATH"] else Css(step["CSS"])
    loop = loop_of(step)
    for context in _select(loop, page) if loop else [page.document]:
        yield from path.select(page, context, lambda reference: [])


def _select_by_variable(step: ScriptElement, attribute: str, page: Page) -> Iterator[Match]:
    """What the VAR matches that an attribute names, if one stands before the step."""
    name, inner = step[attribute].strip("${}").casefold(), step
    while name and (block := inner.parent):
        for each in reversed(block.children[: block.children.index(inner)]):
            if each.tag == "VAR" and each["NAME"].casefold() == name:
                return _select(each, page)
        inner = block
    return iter(())
