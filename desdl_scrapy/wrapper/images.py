"""The address of an image, which a page that loads it lazily keeps outside `src`."""

import re

from desdl_scrapy.page.tree import Element

_LAZY = re.compile(r"data-(?:lazy|original|echo|url|(?:lazy-?|orig-|original-|lazyload-)?src)")
_PLACEHOLDER = re.compile(
    r"(?i)^(?:data:|about:|#)"
    r"|(?:^|[/_-])(?:blank|placeholder|spacer|pixel|loading|loader|lazy|transparent|1x1)"
    r"\.(?:gif|png|svg)\b"
)


def image_source(image: Element) -> tuple[str, str] | None:
    """The attribute that has the real image, and the address in it."""
    lazy = [name for name in image.attrs if _LAZY.fullmatch(name)]
    for name in (*lazy, "src", "data-srcset", "data-lazy-srcset", "srcset"):
        address = (image.attr(name) or "").strip()
        if address and name.endswith("srcset"):
            address = address.split()[0].rstrip(",")
        if address and not _PLACEHOLDER.search(address):
            return name, address
    return None
