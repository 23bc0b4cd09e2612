"""XML from anyone, read with no external entities and no entity expansion."""

from typing import Any

from lxml import etree

SAFE_OPTIONS: dict[str, Any] = {"resolve_entities": False, "no_network": True, "load_dtd": False}


def parse_xml(data: bytes, encoding: str | None = None, *, recover: bool = False) -> etree._Element:
    """Raises `etree.XMLSyntaxError`. An `encoding` outranks the document's own declaration."""
    parser = etree.XMLParser(encoding=encoding, recover=recover, **SAFE_OPTIONS)
    return etree.fromstring(data, parser)
