"""What tells a page of the examples' kind from an error page, or from another site's."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice

from desdl_scrapy.page.page import Page
from desdl_scrapy.page.tree import Element, ancestors
from desdl_scrapy.wrapper import names
from desdl_scrapy.wrapper.pattern import Pattern

_MOST_LANDMARKS = 8


def find_landmarks(pattern: Pattern, pages: Sequence[Page]) -> tuple[str, ...]:
    """The named elements around the values that every page has."""
    found = [(page, pattern.locate(page)) for page in pages]
    found = [(page, values) for page, values in found if values]
    elements = {
        (n, each.column): each.element for n, (_, values) in enumerate(found) for each in values
    }
    for describe in (_named_around, _tags_around):
        counts = Counter(css for element in elements.values() for css in describe(element))
        common = [
            css
            for css, _ in counts.most_common()
            if all(page.document.select_one(css) for page, _ in found)
        ]
        if common:
            return tuple(common[:_MOST_LANDMARKS])
    return ()


def _named_around(element: Element) -> list[str]:
    around = ancestors(element)
    named = (each for each in around if each.tag not in ("html", "body") and names.meaningful(each))
    return [names.step(each) for each in islice(named, 3)]


def _tags_around(element: Element) -> list[str]:
    around = [names.tag_css(each) for each in ancestors(element)]
    return [" > ".join(reversed(around[:8]))] if around else []
