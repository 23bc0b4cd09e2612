"""The `Link` header (RFC 8288), by which an API names its next page."""

import re

from desdl_scrapy.page import urls

_LINK = re.compile(r'<([^<>]*)>((?:[^,"<]|"[^"]*")*)')
_PARAMETER = re.compile(r';\s*([\w*-]+)\s*=\s*(?:"([^"]*)"|([^\s;]*))')


def linked_addresses(header: str, rel: str, base: str) -> list[str]:
    found = (
        urls.resolve(reference, base)
        for reference, parameters in _LINK.findall(header)
        for name, quoted, bare in _PARAMETER.findall(parameters.lower())
        if name == "rel" and rel in (quoted or bare).split()
    )
    return list(filter(None, found))
