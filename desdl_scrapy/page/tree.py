"""The browser's tree, and the text that a reader sees in it.

The rest of the engine takes its node types from here, so the parser is named in `page/` alone.
"""

from collections.abc import Iterator

from turbohtml import Document, Element, Namespace, Node, Text

__all__ = [
    "BLOCKS",
    "UNSEEN",
    "Document",
    "Element",
    "Node",
    "Text",
    "ancestors",
    "collapse",
    "is_html",
    "visible_text",
]

# Elements whose edges part words: those that the HTML standard's style sheet does not set inline.
BLOCKS = frozenset(
    """address article aside blockquote body br caption center dd details dialog dir div dl dt
    fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hgroup hr html legend li
    listing main menu nav ol optgroup option p plaintext pre search section select summary table
    tbody td textarea tfoot th thead title tr ul xmp""".split()  # noqa: SIM905
)
UNSEEN = frozenset({"script", "style", "noscript", "template", "iframe", "noembed", "noframes"})


def is_html(element: Element) -> bool:
    """False inside SVG and MathML."""
    return element.namespace is Namespace.HTML


def ancestors(node: Node) -> Iterator[Element]:
    """The elements around a node, nearest first."""
    return (each for each in node.ancestors if isinstance(each, Element))


def collapse(text: str) -> str:
    """Trims white space, no-break spaces too, and makes each run of it one space."""
    return " ".join(text.split())


def visible_text(node: Node) -> str:
    """What a reader sees of a node. A script that is asked for by itself gives its source."""
    if isinstance(node, Text):
        return collapse(node.data)
    pieces = []
    waiting: list[Node | None] = list(reversed(node.children))  # None is the end of a block
    while waiting:
        child = waiting.pop()
        if isinstance(child, Text):
            pieces.append(child.data)
        elif child is None:
            pieces.append(" ")
        elif isinstance(child, Element) and (tag := child.tag) not in UNSEEN:
            if tag in BLOCKS:
                pieces.append(" ")
                waiting.append(None)
            waiting.extend(reversed(child.children))
    return collapse("".join(pieces))
