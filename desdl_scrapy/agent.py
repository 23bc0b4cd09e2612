"""How we name ourselves to a site."""

from importlib.metadata import version

USER_AGENT = f"desdl-scrapy/{version('desdl-scrapy')} (a scheduled crawler, built on Scrapy)"
