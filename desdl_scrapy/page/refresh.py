"""A page's `<meta http-equiv=refresh>`."""

import re
from dataclasses import dataclass

from desdl_scrapy.page.page import Page

# The HTML standard's "shared declarative refresh steps".
_CONTENT = re.compile(
    r"""(?isx) \s* (?=[0-9.]) (?P<seconds>[0-9]{0,9}) [0-9.]*
    (?: $ | (?=[\s;,]) \s* [;,]? \s* (?:url\s*=\s*)?
        (?: "(?P<double>[^"]*) | '(?P<single>[^']*) | (?P<bare>.*) ) )"""
)


@dataclass(frozen=True)
class Refresh:
    seconds: int
    url: str


def refresh_of(page: Page) -> Refresh | None:
    if page.media_type not in ("", "text/html", "application/xhtml+xml") or page.is_xml:
        return None
    for meta in page.document.select("meta[http-equiv=refresh i]"):
        if content := _CONTENT.match(meta.attr("content") or ""):
            reference = (content["double"] or content["single"] or content["bare"] or "").strip()
            if url := page.resolve(reference) if reference else page.url:
                return Refresh(int(content["seconds"] or 0), url)
    return None
