"""The browser's tree, and the text that a reader sees in it.

The rest of the engine takes its node types from here, so the parser is named in `page/` alone.
"""

import re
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
    "child_elements",
    "collapse",
    "is_hidden",
    "is_html",
    "text_nodes",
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

_DISPLAY = re.compile(r"(?:^|;)\s*(display|visibility)\s*:\s*([\w-]+)")


def is_html(element: Element) -> bool:
    """False inside SVG and MathML."""
    return element.namespace is Namespace.HTML


def ancestors(node: Node) -> Iterator[Element]:
    """The elements around a node, nearest first."""
    return (each for each in node.ancestors if isinstance(each, Element))


def child_elements(node: Node) -> list[Element]:
    return [each for each in node.children if isinstance(each, Element)]


def collapse(text: str) -> str:
    """Trims white space, no-break spaces too, and makes each run of it one space."""
    return " ".join(text.split())


def is_hidden(element: Element) -> bool:
    """Whether the element's own attributes hide it. Style sheets are not consulted."""
    if style := element.attr("style"):
        rules = dict(_DISPLAY.findall(style.lower()))
        if rules.get("visibility") in ("hidden", "collapse"):
            return True
        if "display" in rules:
            return bool(rules["display"] == "none")
    # In XML, `hidden="false"` is data.
    return element.attr("hidden") not in (None, "until-found", "false")


def visible_text(node: Node, *, with_hidden: bool = False) -> str:
    """What a reader sees of a node. A script that is asked for by itself gives its source.

    Hidden elements inside an element are left out. The text of a whole document has them, since
    many pages hide their body until a script has run.
    """
    runs = text_nodes(node, with_hidden=with_hidden or isinstance(node, Document))
    return collapse("".join([" " if run is None else run.data for run in runs]))


def text_nodes(node: Node, *, with_hidden: bool = False) -> list[Text | None]:
    """The pieces of `visible_text`, in order. None is the edge of a block."""
    if isinstance(node, Text):
        return [node]
    runs: list[Text | None] = []
    waiting: list[Node | None] = list(reversed(node.children))
    while waiting:
        child = waiting.pop()
        if child is None or isinstance(child, Text):
            runs.append(child)
        elif (
            isinstance(child, Element)
            and (tag := child.tag) not in UNSEEN
            and (with_hidden or not is_hidden(child))
        ):
            if tag in BLOCKS:
                runs.append(None)
                waiting.append(None)
            waiting.extend(reversed(child.children))
    return runs
