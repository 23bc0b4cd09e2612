"""HTML as a browser parses it."""

import turbohtml

from desdl_scrapy.errors import PageError
from desdl_scrapy.page import charsets
from desdl_scrapy.page.tree import Document, Element, Node, child_elements

_TABLE_PARTS = "table, tbody, tfoot, thead, tr"
MAX_DEPTH = 511  # further in, the parser leaves each element empty, and its text beside it
_IS_TOO_DEEP = turbohtml.XPath(f"boolean({'/*' * (MAX_DEPTH + 1)})")


def parse_html(source: bytes | str, charset: str | None = None) -> Document:
    document = _parse(source, charset)
    if _IS_TOO_DEEP(document):
        raise PageError(f"its elements are nested over the limit of {MAX_DEPTH} levels")
    holders = {hidden.parent for hidden in document.select("input[type=hidden i]")}
    if any(holder and _has_input_from_table(holder) for holder in holders):
        if not isinstance(source, str):
            source = charsets.decode(source, document.encoding or "UTF-8")
        _return_inputs_to_tables(document, source)
    if (b"shadowrootmode" in source) if isinstance(source, bytes) else "shadowrootmode" in source:
        _flatten_shadow_roots(document)
    return document


def _flatten_shadow_roots(document: Document) -> None:
    """Makes each open shadow root's content the children of its host, with its slots filled."""
    hosts = [each for each in document.select("*") if each.shadow_root]
    while hosts:
        host = hosts.pop()
        root = host.shadow_root
        assert root is not None
        hosts += [each for each in root.select("*") if each.shadow_root]
        for slot, nodes in [(each, each.assigned_nodes()) for each in root.select("slot")]:
            if nodes:
                slot.clear()
                slot.extend([each.extract() for each in nodes])
            slot.unwrap()
        host.clear()
        host.extend([each.extract() for each in list(root.children)])


def place_in_source(element: Element) -> tuple[int, int]:
    return element.position or (0, 0)


def _parse(source: bytes | str, charset: str | None = None) -> Document:
    document = turbohtml.parse(source, encoding=charset, detect_encoding=True, scripting=True)
    for template in document.select("template"):
        template.clear()  # a browser keeps a template's content out of the tree
    return document


def _has_input_from_table(holder: Node) -> bool:
    """What the parser moves out of a table comes before it in the tree, but not in the source."""
    last_input = (0, 0)
    for child in child_elements(holder):
        if child.tag == "input":
            last_input = place_in_source(child)
        elif child.tag == "table" and place_in_source(child) < last_input:
            return True
    return False


def _return_inputs_to_tables(document: Document, source: str) -> None:
    """Mends a fault in turbohtml 1.16, which would change the order in which a form is sent.

    A hidden input between a table's rows stays there. But where the page has characters beyond
    Latin-1 the parser misreads its type, and moves it out. A copy without them shows where it goes.
    """
    model = _parse(source.replace("&", "?").encode("latin-1", "replace").decode("latin-1"))
    inputs = {each.position: each for each in document.select("input")}
    for right, part in zip(model.select(_TABLE_PARTS), document.select(_TABLE_PARTS), strict=False):
        others = (child for child in child_elements(part) if child.tag != "input")
        following = next(others, None)
        for child in child_elements(right):
            if child.tag != "input":
                following = next(others, None)
            elif (stray := inputs.get(child.position)) is not None:
                put = part.append if following is None else following.insert_before
                put(stray.extract())
