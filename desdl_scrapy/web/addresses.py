"""The parts of an address that say whose it is."""

from urllib.parse import urlsplit

from desdl_scrapy.page.urls import scheme_of


def login_of(url: str) -> str:
    """The `user:password` in an address, still percent-encoded. Empty if it has none."""
    return urlsplit(url).netloc.rpartition("@")[0] if "@" in url else ""


def without_login(url: str) -> str:
    login = login_of(url)
    return url.replace(f"{login}@", "", 1) if login else url


def origin_of(url: str) -> str:
    return f"{scheme_of(url)}://{urlsplit(url).netloc.rpartition('@')[2]}"
