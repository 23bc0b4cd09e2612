"""Pages that stand in for the one that was asked for, though they answer 200."""

import re

from desdl_scrapy.page.page import Page
from desdl_scrapy.page.tree import visible_text

_LONGEST_WALL = 1500  # characters of text; an article about captchas is longer
_CHALLENGE = re.compile(
    r"""(?ix) (?<!re)captcha | you(?:\ are|.re)\ (?:a\ )?human | are\ you\ (?:a\ )?(?:human|robot)
    | not\ a\ (?:ro)?bot | (?:access|request)\ (?:is\ |was\ )?(?:denied|blocked)
    | (?:unusual|automated|suspicious)\ (?:traffic|activity|requests|access)
    | checking\ your\ browser | too\ many\ requests | (?:down|closed)\ for\ maintenance"""
)
_SIGN_IN = re.compile(r"(?i)\b(?:log|sign)[ -]?(?:in|on)\b")


def wall_of(page: Page) -> str | None:
    """What kind of wall a page is. Ask only about one on which a script found next to nothing."""
    if page.media_type not in ("", "text/html") or len(page.body) > 200_000:
        return None
    text = visible_text(page.document)
    if len(text) > _LONGEST_WALL:
        return None
    if _CHALLENGE.search(text):
        return "a block page"
    # Many ordinary pages have a login box at their side, but are not named for it.
    names = (visible_text(each) for each in page.document.select("title, h1"))
    if page.document.select_one("input[type=password i]") and any(map(_SIGN_IN.search, names)):
        return "a login page"
    return None
