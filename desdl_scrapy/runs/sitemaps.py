"""Reads a sitemap into invocations. It is not judged as a page is, since its form proves it."""

from collections.abc import Iterator
from datetime import datetime, timedelta, timezone

from desdl_scrapy.errors import PageError
from desdl_scrapy.health.visits import Outcome
from desdl_scrapy.page import urls
from desdl_scrapy.page.page import Page
from desdl_scrapy.page.sitemaps import read_sitemap
from desdl_scrapy.runs.fingerprints import address_of
from desdl_scrapy.runs.invocations import LeasedInvocation, PendingInvocation, Trail
from desdl_scrapy.runs.site import Site
from desdl_scrapy.script.targets import Fetch
from desdl_scrapy.script.variables import MAX_REGEX_SECONDS

MAX_SITEMAP_DEPTH = 5

_LAST_ZONE = timezone(timedelta(hours=-12))


def follow_sitemap(
    site: Site, invocation: LeasedInvocation, page: Page
) -> Iterator[PendingInvocation]:
    visit, former = invocation.visit, invocation.former
    invocation.is_judged = True
    invocation.counts.pages += 1
    try:
        for pending in _entries(site, invocation, page):
            links = visit.facts.links if pending.sitemap is None else visit.facts.own_links
            links.append(address_of(site, pending))
            yield pending
    except PageError as error:
        invocation.fail(error)
    except TimeoutError:
        invocation.fail(f"MATCH ran past the limit of {MAX_REGEX_SECONDS} s")
    else:
        if visit.facts.is_empty and former and not former.facts.is_empty:
            visit.conclude(Outcome.UNSURE, "the sitemap no longer lists any page")


def _entries(site: Site, invocation: LeasedInvocation, page: Page) -> Iterator[PendingInvocation]:
    own = invocation.pending
    assert own.sitemap is not None
    init = site.script.inits[own.sitemap]
    # Addresses move between an index's sitemaps, so those are one listing.
    trail = Trail(invocation.visit.listing, invocation.visit.position + 1)
    if trail.position > MAX_SITEMAP_DEPTH:
        raise PageError(f"sitemaps nest past the limit of {MAX_SITEMAP_DEPTH}")
    schemes = ("http", "https", urls.scheme_of(page.url))
    for entry in read_sitemap(page):
        url = urls.resolve(entry.reference, page.url)
        if url is None or urls.scheme_of(url) not in schemes:
            continue
        pending = PendingInvocation(own.service, Fetch(url), own.values)
        if entry.is_sitemap:
            pending.sitemap, pending.trail = own.sitemap, trail
            yield pending
        elif init.match is None or init.match.search(url, timeout=MAX_REGEX_SECONDS):
            pending.stamp = entry.lastmod if init.is_stamped and _is_over(entry.lastmod) else ""
            yield pending


def _is_over(lastmod: str) -> bool:
    """A date with no time hides a second change on that day, until the day has ended everywhere."""
    today = f"{datetime.now(_LAST_ZONE):%Y-%m-%d}"
    return len(lastmod) > len(today) or lastmod < today[: len(lastmod)]
