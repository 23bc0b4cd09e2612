"""Tells a link, a submit and a scripted click apart."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import astuple
from functools import cached_property

from desdl_scrapy.digests import digest
from desdl_scrapy.errors import PageError
from desdl_scrapy.page import forms
from desdl_scrapy.page.locators import Likeness, Locator, Locators
from desdl_scrapy.page.page import Page
from desdl_scrapy.page.paths import Match, Snippet
from desdl_scrapy.page.tree import Element
from desdl_scrapy.page.urls import check_scheme, scheme_of
from desdl_scrapy.script.syntax import Browser
from desdl_scrapy.script.targets import Click, Entry, Fetch, Gesture, Target

_CLICK_HANDLERS = ("onclick", "onmousedown", "onmouseup")
_ROWS = ("tr", "li", "article")
_NOT_PAGES = frozenset({"mailto", "tel", "sms"})  # a browser hands these to another program


class Navigator:
    """Works out what acting on a node of one page does. None means that nothing happens."""

    def __init__(self, page: Page, browser: Browser) -> None:
        self._page = page
        self._browser = browser
        self._texts: dict[Element, str] = {}
        self._classes: dict[tuple[Element, str], Counter[str | None]] = {}

    def load(self, reference: str) -> Fetch | None:
        url = self._page.resolve(reference)
        if url is None:
            raise PageError(f"{reference[:200]!r} is not an address")
        if scheme_of(url) in _NOT_PAGES:
            return None
        check_scheme(url, self._page.url)
        return Fetch(url)

    def act(self, node: Match, fills: Sequence[forms.Fill]) -> Target | None:
        if isinstance(node, Snippet):
            if node.owner and self._is_script(node.text):
                return self._click(node.owner, None, fills)
            return self._leave(node.text, fills) if node.text.strip() else None
        if not isinstance(node, Element):
            raise PageError("the whole document cannot be clicked")
        if self._page.is_xml:
            return self.act(Snippet(node.attr("href") or node.text), fills)
        if node.tag == "form":
            return self._submit(node, node, None, fills)
        for element in _outwards(node):
            if _is_link(element):
                return self._follow(node, element.attr("href") or "", fills)
            if element.tag in ("button", "input"):
                if forms.is_disabled(element):
                    return None
                form = forms.form_owner(self._page, element)
                if form and forms.is_submit_control(element):
                    return self._submit(node, form, element, fills)
                if not any(map(_is_link, _outwards(element))):
                    return self._click(node, form, fills)
        return self._click(node, None, fills)

    def scroll(self, node: Match) -> Click:
        if not isinstance(node, Element):
            raise PageError("SCROLL selects no element", cure="for the window, write //body")
        # It is known by its place alone, since scrolling changes its text.
        place = Locator(Likeness(node.tag, (), ""), 0, self._locators.of(node).css)
        identity = digest(self._page_digest, "scroll", place.css)
        return Click(self._page.url, Gesture(place, (), scrolls=True), identity, "")

    def _leave(self, reference: str, fills: Sequence[forms.Fill]) -> Fetch | None:
        """A link sends no control, but one that is named must still be there."""
        if fills:
            forms.settle_fills(self._page, None, fills)
        return self.load(reference)

    def _follow(self, node: Element, href: str, fills: Sequence[forms.Fill]) -> Target | None:
        if self._is_script(href) or _has_click_handler(node):
            return self._click(node, None, fills)
        if self._browser is not Browser.ALWAYS:
            return self._leave(href, fills)
        if href.strip()[:1] in ("", "#"):
            return self._click(node, None, fills)
        # It may have a handler that the markup does not show, but it still names its page.
        link = self.load(href)
        return link and self._click(node, None, fills, link.identity)

    def _submit(
        self, node: Element, form: Element, submitter: Element | None, fills: Sequence[forms.Fill]
    ) -> Target:
        if (
            self._browser is Browser.ALWAYS
            or form.attr("onsubmit")
            or (submitter and _has_click_handler(node))
            or self._is_script(forms.form_action(self._page, form, submitter) or "")
        ):
            return self._click(node, form, fills)
        sent = forms.submit(self._page, form, submitter, fills)
        check_scheme(sent.url, self._page.url)
        return Fetch(sent.url, sent.method, sent.body, sent.content_type, is_form=True)

    def _click(
        self, node: Element, form: Element | None, fills: Sequence[forms.Fill], identity: str = ""
    ) -> Click:
        if self._browser is Browser.NEVER:
            raise PageError(
                f"a click on this <{node.tag}> needs a browser",
                cure='remove BROWSER="never", or invoke an address',
            )
        entries = tuple(
            Entry(self._locators.of(state.control), state.value, state.checked, state.selected)
            for state in forms.settle_fills(self._page, form, fills)
        )
        gesture = Gesture(self._locators.of(node), entries)
        identity = identity or digest(self._page_digest, astuple(gesture)[:2])
        return Click(self._page.url, gesture, identity, self._surroundings(node))

    def _surroundings(self, node: Element) -> str:
        """The text of the row that a button is in. A row itself has none: its list may grow."""
        if node.tag in _ROWS:
            return ""
        own = self._text(node)
        around = next((each for each in _outwards(node) if self._text(each) != own), None)
        if around is None:
            return ""
        if (classes := self._classes.get((around, node.tag))) is None:
            inside = (each for each in around.iter_elements(node.tag) if each != around)
            classes = self._classes[around, node.tag] = Counter(e.attr("class") for e in inside)
        return "" if classes[node.attr("class")] > 1 else self._text(around)

    def _text(self, element: Element) -> str:
        if element not in self._texts:
            self._texts[element] = digest("".join(element.text.split()))
        return self._texts[element]

    def _is_script(self, reference: str) -> bool:
        return ":" in reference and scheme_of(self._page.resolve(reference) or "") == "javascript"

    @cached_property
    def _locators(self) -> Locators:
        return Locators(self._page)

    @cached_property
    def _page_digest(self) -> str:
        return digest(self._page.url, self._page.text)


def _outwards(node: Element) -> Iterator[Element]:
    """The element and those around it. A handler on the whole body says nothing of one link."""
    yield node
    for ancestor in node.ancestors:
        if not isinstance(ancestor, Element) or ancestor.tag == "body":
            return
        yield ancestor


def _is_link(element: Element) -> bool:
    return element.tag in ("a", "area") and element.attr("href") is not None


def _has_click_handler(node: Element) -> bool:
    return any(element.attr(name) for element in _outwards(node) for name in _CLICK_HANDLERS)
