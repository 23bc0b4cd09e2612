"""HTML as a browser parses it."""

import turbohtml

from desdl_scrapy.page import charsets
from desdl_scrapy.page.tree import Document, Element, Node

_TABLE_PARTS = "table, tbody, tfoot, thead, tr"


def parse_html(
    source: bytes | str, charset: str | None = None, *, positions: bool = False
) -> Document:
    document = turbohtml.parse(source, encoding=charset, scripting=True, positions=positions)
    holders = set()
    for element in document.select("template, input[type=hidden i]"):
        if element.tag == "template":
            element.clear()  # a browser keeps a template's content out of the tree
        else:
            holders.add(element.parent)
    if any(holder and _has_input_before_table(holder) for holder in holders):
        if not isinstance(source, str):
            source = charsets.decode(source, document.encoding or "UTF-8")
        _return_inputs_to_tables(document, source)
    return document


def _has_input_before_table(holder: Node) -> bool:
    tags = (child.tag for child in _elements_in(holder))
    return "input" in tags and "table" in tags  # the second search goes on from the first


def _return_inputs_to_tables(document: Document, source: str) -> None:
    """Mends a fault in turbohtml 1.16, which would change the order in which a form is sent.

    A hidden input between a table's rows stays there. But where the page has characters beyond
    Latin-1 the parser misreads its type, and moves it out. A copy without them shows where it goes.
    """
    narrow = source.replace("&", "?").encode("latin-1", "replace").decode("latin-1")
    model = _parse_with_positions(narrow)
    if not model.select_one(f":is({_TABLE_PARTS}) > input"):
        return
    places = [each.position for each in _parse_with_positions(source).select("input")]
    inputs = dict(zip(places, document.select("input"), strict=False))
    for right, part in zip(model.select(_TABLE_PARTS), document.select(_TABLE_PARTS), strict=False):
        others = iter([child for child in _elements_in(part) if child.tag != "input"])
        following = next(others, None)
        for child in _elements_in(right):
            if child.tag != "input":
                following = next(others, None)
            elif (stray := inputs.get(child.position)) is not None:
                place = part.append if following is None else following.insert_before
                place(stray.extract())


def _parse_with_positions(source: str) -> Document:
    document = turbohtml.parse(source, scripting=True)
    for template in document.select("template"):
        template.clear()
    return document


def _elements_in(node: Node) -> list[Element]:
    return [child for child in node.children if isinstance(child, Element)]
