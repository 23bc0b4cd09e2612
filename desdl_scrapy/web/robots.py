"""What RFC 9309 says of robots.txt, beyond the matching of paths that a parser does."""

import re

from desdl_scrapy.errors import PageError
from desdl_scrapy.web.addresses import origin_of
from desdl_scrapy.web.messages import name_status

MAX_ROBOTS_BYTES = 512 * 1024  # the standard asks for at least 500 KiB

_GROUP = re.compile(r"(?im)(?:^|\r)[ \t]*user[- ]?agent[ \t]*:[ \t]*(([\w-]+)[^#\r\n]*)")
_PRODUCT = re.compile(r"^[\w-]+|(?<![\w./:-])[\w-]+(?=/\d)|(?<=compatible; )[\w-]+")


def robots_url(url: str) -> str:
    return f"{origin_of(url)}/robots.txt"


def read_rules(status: int, body: bytes) -> str:
    """The file's text. A site that has none allows everything; a failing one raises."""
    if status >= 500 or status == 429:
        raise PageError(name_status(status))
    if not 200 <= status < 300:
        return ""
    if len(body) > MAX_ROBOTS_BYTES:  # half a rule would say something else than the whole
        body = body[:MAX_ROBOTS_BYTES].rpartition(b"\n")[0]
    return body.decode("utf-8-sig", errors="replace")


def group_for(user_agent: str, rules: str) -> str:
    """The name of the group that is meant for us: one that names our product, or else `*`.

    Parsers match a group to any word of the user agent, such as "crawler" in its comment.
    """
    groups = {product.lower(): name.strip() for name, product in _GROUP.findall(rules)}
    products = reversed(_PRODUCT.findall(user_agent.lower()))  # a robot's own follows "Mozilla"
    return next((groups[product] for product in products if product in groups), "*")
