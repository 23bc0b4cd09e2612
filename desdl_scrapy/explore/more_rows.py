"""Finds how a listing with no link to a next page shows more: by a click, or by scrolling."""

from itertools import chain, islice
from typing import NamedTuple

from desdl_scrapy.explore import xpaths
from desdl_scrapy.explore.pagers import path_to_button
from desdl_scrapy.explore.viewer import View, Viewer
from desdl_scrapy.page import forms
from desdl_scrapy.page.tree import Element, ancestors, is_hidden, visible_text
from desdl_scrapy.wrapper import names
from desdl_scrapy.wrapper.suggest import Suggestion, vocabulary

_BUTTONS = "button, [role=button], [onclick], a:not([href]), a[href^='#'], a[href^='javascript:' i]"
_ARROWS = frozenset("›>→❯»")


class MoreRows(NamedTuple):
    """`after` has more rows, or others. They came by a click on `button`, or else by scrolling."""

    after: View
    button: str = ""
    scrolled: str = ""


async def more_rows(viewer: Viewer, before: Suggestion) -> MoreRows | None:
    """`before` is the listing that was last shown."""
    page = before.page
    if (button := paging_button(before)) is not None:
        found = MoreRows(await viewer.click(page, button), button=path_to_button(page, button))
    else:
        # The browser scrolls the nearest element around the rows that can be scrolled.
        paths = ((f"//{xpaths.step_to(each)}", each) for each in ancestors(before.rows[0]))
        path, holder = next(e for e in paths if xpaths.select(page, e[0])[:1] == (e[1],))
        found = MoreRows(await viewer.scroll(page, holder), scrolled=path)
    after = found.after.suggestion
    has_new_rows = set(map(visible_text, after.rows)) - set(map(visible_text, before.rows))
    return found if has_new_rows or (button is not None and _is_last(before, after)) else None


def _is_last(before: Suggestion, after: Suggestion) -> bool:
    """A last page with a single row is no listing."""
    return not after.rows and visible_text(before.rows[0]) not in visible_text(after.page.document)


def paging_button(found: Suggestion) -> Element | None:
    """A "next", "load more" or "2" with no address. One that would submit a form is never taken."""
    buttons = [each for each in found.page.document.select(_BUTTONS) if _may_page(found, each)]
    worded = (each for each in reversed(buttons) if _says_more(each))
    numbered = (
        each for each in buttons if visible_text(each) == "2" and path_to_button(found.page, each)
    )
    return next(chain(worded, numbered), None)


def _may_page(found: Suggestion, button: Element) -> bool:
    around = [button, *islice(ancestors(button), 6)]
    called = set(names.words(" ".join(each.attr("class") or "" for each in around[:4])))
    submits = forms.is_submit_control(button) and forms.form_owner(found.page, button) is not None
    is_in_row = any(each in found.rows for each in around)
    is_off = is_hidden(button) or button.attr("disabled") is not None
    return not (submits or is_in_row or is_off or called & vocabulary.RELATED_NAMES)


def _says_more(button: Element) -> bool:
    text = visible_text(button)
    words = " ".join(filter(None, (text, button.attr("aria-label"), button.attr("title"))))
    called = set(names.words(f"{button.attr('class') or ''} {button.attr('id') or ''}"))
    is_said = vocabulary.NEXT.search(words) or vocabulary.MORE.search(words) or text in _ARROWS
    is_called = "next" in called or called >= {"load", "more"} or "loadmore" in called
    return len(text) <= 40 and bool(is_said or is_called)
