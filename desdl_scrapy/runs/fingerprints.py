"""The hashes by which invocations and pages are known. They are stored, so they never change."""

from collections.abc import Mapping
from dataclasses import replace

from desdl_scrapy.digests import digest, short_hash
from desdl_scrapy.page.urls import without_fragment
from desdl_scrapy.runs.invocations import PendingInvocation
from desdl_scrapy.runs.site import Site
from desdl_scrapy.script.syntax import fold
from desdl_scrapy.script.targets import Click, Target
from desdl_scrapy.script.variables import Value


def fingerprint_of(site: Site, pending: PendingInvocation) -> tuple[object, ...]:
    """Two invocations that agree in these give the same records."""
    service = fold(pending.service) if pending.sitemap is None else pending.sitemap
    return service, identity_of(site, pending.target), sorted(_values(site, pending).items())


def identity_of(site: Site, target: Target) -> str:
    """What tells a request from another. The noise in its address does not."""
    url = site.script.noise.strip(target.url)
    return target.identity if url == target.url else replace(target, url=url).identity


def click_name(site: Site, pending: PendingInvocation, click: Click) -> str:
    """The same for a click in each state of its page, though the page has grown or been redrawn."""
    like = click.gesture.element.likeness
    element = f"Likeness(tag={like.tag!r}, attributes={like.attributes!r}, text={like.text!r})"
    typed = [(entry.value, entry.checked, entry.selected) for entry in click.gesture.entries]
    return digest(fold(pending.service), _values(site, pending), element, typed, click.surroundings)


def address_of(site: Site, pending: PendingInvocation) -> int:
    """What a page is remembered by from run to run. A changed password does not change it."""
    target = pending.target
    address = site.script.noise.strip(without_fragment(target.url))
    if isinstance(target, Click):
        clicks = len(pending.scene.gestures) if pending.scene else 0
        typed = [(each.value, each.checked, each.selected) for each in target.gesture.entries]
        address = f"{address} {clicks} {target.gesture.element.css} {typed}"
    elif target.method != "GET":
        address = f"{address} {target.method} {target.body.decode('latin-1')}"
    return short_hash(site.secrets.redact(address))


def context_of(site: Site, pending: PendingInvocation) -> int:
    """A hash of the columns that a page's records inherit."""
    values = site.interpreter.values_that_matter(pending.service, pending.values)
    columns = sorted((name, each.content) for name, each in values.items() if each.is_column)
    return short_hash(digest(site.secrets.redact(columns))) if columns else 0


def _values(site: Site, pending: PendingInvocation) -> Mapping[str, str]:
    values = site.interpreter.values_that_matter(pending.service, pending.values)
    return {name: _spelled(value) for name, value in values.items()}


def _spelled(value: Value) -> str:
    """As format 1 spelled it, so that a run which it began knows its repeats."""
    return (
        f"Value(name={value.name!r}, content={value.content!r}, is_column={value.is_column!r}, "
        f"type={value.type!r}, currency={value.currency!r}, unconverted={value.unconverted!r})"
    )
