"""What a call needs besides its address for the site to answer it: headers, cookies or a token."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from desdl_scrapy.explore import xpaths
from desdl_scrapy.page.page import Page

# A browser adds these by itself. The others were chosen by the page's script.
_USUAL = ("sec-", "accept-", "content-", "user-agent", "cookie", "origin", "referer", "host")
_TOKEN_HOLDERS = (("meta", "content"), ("input", "value"))


@dataclass(frozen=True)
class Admission:
    """`headers` never change. `tokens` has the path to each other header's value in the page.

    With `needs_page`, the page is fetched first, for those and for its cookies.
    """

    headers: Mapping[str, str] = field(default_factory=dict)
    tokens: Mapping[str, str] = field(default_factory=dict)
    needs_page: bool = False

    def headers_on(self, page: Page) -> dict[str, str]:
        found = ((name, xpaths.text_at(page, path)) for name, path in self.tokens.items())
        return {**self.headers, **dict(found)}


def admissions(sent: Mapping[str, str], page: Page, lasting: str) -> Iterator[Admission]:
    """The simplest first. `sent` are the headers of the call that `page` made.

    `lasting` is what the site tells every visitor. A value that is not in it may soon expire.
    """
    own = {n: v for n, v in sent.items() if not n.startswith(_USUAL) and v != "*/*"}
    tokens = {name: path for name, value in own.items() if (path := _path_to(page, value))}
    fixed = {
        name: value
        for name, value in own.items()
        if name not in tokens
        and (name in ("accept", "x-requested-with") or value.rpartition(" ")[2] in lasting)
    }
    yield Admission()
    if fixed:
        yield Admission(fixed)
    yield Admission(fixed, tokens, needs_page=True)


def _path_to(page: Page, value: str) -> str:
    for tag, attribute in _TOKEN_HOLDERS:
        for element in page.document.select(f"{tag}[name][{attribute}]"):
            if element.attr(attribute) == value:
                return f"//{tag}[@name={xpaths.literal(element.attr('name') or '')}]/@{attribute}"
    return ""
