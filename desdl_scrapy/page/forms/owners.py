"""Which form each control belongs to.

Mostly it is the form around it. But the parser gives a control to the last form that it opened
and has seen no `</form>` for, even when tables or misnested tags have already closed that form.
The tree does not show this, so it is worked out from the order of the source.
"""

import re
from collections import defaultdict
from functools import cached_property
from weakref import WeakKeyDictionary

from desdl_scrapy.page.forms.controls import CONTROLS, has, kind_of
from desdl_scrapy.page.html_pages import parse_html, place_in_source
from desdl_scrapy.page.page import Page
from desdl_scrapy.page.tree import Document, Element, ancestors, is_html

_FORMS_AND_CONTROLS = ", ".join(("form", *CONTROLS))
_FORMATTING = frozenset("a b big code em font i nobr s small strike strong tt u".split())  # noqa: SIM905
_END_TAG = re.compile(r"(?i)(?=</form[\t\n\f\r />])")
# A template may stand anywhere and changes nothing around it. In a comment or a script it is text.
_END_MARK = "<template desdl-form-end></template>"


class FormIndex:
    """The controls of one page, by form."""

    def __init__(self, page: Page) -> None:
        self._document = page.document
        elements = page.document.select(_FORMS_AND_CONTROLS)
        self.controls = [element for element in elements if kind_of(element)]
        around = {control: _form_around(control) for control in self.controls}
        if not page.is_xml and _may_be_misnested(page.document, around):
            around |= _parser_owners(page.text, elements)
        self.owners = {
            control: self._named_form(control) if has(control, "form") else form
            for control, form in around.items()
        }
        self.members: dict[Element | None, list[Element]] = defaultdict(list)
        for control, form in self.owners.items():
            self.members[form].append(control)

    @cached_property
    def labels(self) -> dict[Element, list[Element]]:
        labels = defaultdict(list)
        for label in self._document.select("label"):
            if has(label, "for"):
                control = self._ids.get(label.attr("for"))
            else:
                control = label.select_one("button, input:not([type=hidden i]), select, textarea")
            if control is not None:
                labels[control].append(label)
        return labels

    @cached_property
    def _ids(self) -> dict[str | None, Element]:
        named = self._document.select("[id]:not([id=''])")
        return {element.attr("id"): element for element in reversed(named)}

    def _named_form(self, control: Element) -> Element | None:
        named = self._ids.get(control.attr("form"))
        return named if named is not None and _is_form(named) else None


_indexes: WeakKeyDictionary[Page, FormIndex] = WeakKeyDictionary()


def index_of(page: Page) -> FormIndex:
    if page not in _indexes:
        _indexes[page] = FormIndex(page)
    return _indexes[page]


def form_owner(page: Page, control: Element) -> Element | None:
    return index_of(page).owners.get(control)


def _is_form(element: Element) -> bool:
    return element.tag == "form" and is_html(element)


def _form_around(element: Element) -> Element | None:
    return next(filter(_is_form, ancestors(element)), None)


def _may_be_misnested(document: Document, around: dict[Element, Element | None]) -> bool:
    suspect = "form" if None in around.values() else "form form"
    return document.select_one(suspect) is not None


def _parser_owners(source: str, elements: list[Element]) -> dict[Element, Element]:
    """Parses the source again with each `</form>` marked, and replays the parser's form pointer."""
    marked = parse_html(_END_TAG.sub(_END_MARK, source))
    twins = marked.select(_FORMS_AND_CONTROLS)
    if len(twins) != len(elements):
        return {}  # a mark fell inside a broken tag
    originals = dict(zip(twins, elements, strict=True))
    events = [*twins, *marked.select("template[desdl-form-end]")]
    owners = {}
    pointer = None
    for element in sorted(events, key=place_in_source):
        if element not in originals:
            pointer = None
        elif _is_form(element):
            pointer = element
        elif pointer is not None and kind_of(element) and not _was_moved_from(pointer, element):
            owners[originals[element]] = originals[pointer]
    return owners


def _was_moved_from(form: Element, control: Element) -> bool:
    """A control forgets its form when the parser moves it, and the form does not go with it."""
    for moved in (control, *ancestors(control)):
        if isinstance(moved.parent, Element) and _mends_misnesting(moved.parent):
            return moved not in (form, *ancestors(form))
    return False


def _mends_misnesting(element: Element) -> bool:
    """Whether this is the second <b> that the parser makes of `<b><div></b>`.

    The block is moved to just after the first, and the copy has the first's place in the source.
    """
    if element.tag not in _FORMATTING or element.previous_sibling is not None:
        return False
    for block in ancestors(element):
        if isinstance(before := block.previous_sibling, Element):
            return before.position == element.position
        if before is not None:
            break
    return False
