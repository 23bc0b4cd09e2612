"""The log of a run."""

import logging

# What a script asked to see. It is above Scrapy's chatter, and is no warning.
NOTICE = 25
logging.addLevelName(NOTICE, "NOTICE")

logger = logging.getLogger("desdl")


def printable(text: str) -> str:
    """A site's text cannot steer the terminal, or forge a line of the log."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)
