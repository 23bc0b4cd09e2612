"""Converts invocations to and from their rows in the queue."""

from collections.abc import Iterator

from desdl_scrapy.digests import short_hash
from desdl_scrapy.health.visits import Hold, Outcome, Visit
from desdl_scrapy.page.urls import without_fragment
from desdl_scrapy.runs import payloads
from desdl_scrapy.runs.encryption import Cipher
from desdl_scrapy.runs.fingerprints import address_of, context_of, fingerprint_of, identity_of
from desdl_scrapy.runs.invocations import LeasedInvocation, PendingInvocation, Purpose, Trail
from desdl_scrapy.runs.site import Site
from desdl_scrapy.script.arguments import first_requests
from desdl_scrapy.script.syntax import fold
from desdl_scrapy.store.queue.invocations import QueuedInvocation
from desdl_scrapy.store.queue.results import FinishedInvocation

_LONGEST_CAUSE = 1000
_SITEMAPS = " sitemaps"  # in place of a service, whose name cannot begin with a space


class Packer:
    def __init__(self, site: Site, cipher: Cipher) -> None:
        self._site = site
        self._cipher = cipher

    def first(self) -> Iterator[QueuedInvocation]:
        for init, fetch, values in first_requests(self._site.interpreter):
            pending, script = PendingInvocation(init.service, fetch, values), self._site.script
            if init.is_sitemap:
                pending.sitemap = script.inits.index(init)
            if init in script.counted:
                context = context_of(self._site, pending)
                pending.trail = Trail(short_hash(f"{fold(init.service)} {context}"))
            yield self.queued(pending, 0)

    def queued(
        self, pending: PendingInvocation, depth: int, scene: str | None = None
    ) -> QueuedInvocation:
        site, cipher = self._site, self._cipher
        queued = QueuedInvocation(
            depth,
            site.secrets.redact(without_fragment(pending.target.url)),
            cipher.encrypt(payloads.write_invocation(pending)),
            pending.priority,
            scene,
            is_held=pending.held is not None,
        )
        if pending.purpose is Purpose.HARVEST and not pending.held:
            queued.once = pending.once
            if not pending.repeat:
                queued.fingerprint = cipher.name_of(*fingerprint_of(site, pending))
            if site.removes_repeated:
                queued.mark = cipher.name_of(identity_of(site, pending.target))
        return queued

    def pending(self, queued: QueuedInvocation) -> PendingInvocation:
        pending = payloads.read_invocation(self._cipher.decrypt(queued.payload))
        pending.priority = 0 if pending.held else queued.priority
        if queued.scene:
            pending.scene = payloads.read_scene(self._cipher.decrypt(queued.scene_payload))
        return pending

    def leased(self, queued: QueuedInvocation) -> LeasedInvocation:
        pending = self.pending(queued)
        address: int
        context: int | None
        if pending.held:
            address, context = pending.held.visit or (short_hash(queued.address), None)
        else:
            address, context = address_of(self._site, pending), context_of(self._site, pending)
        trail = pending.trail or Trail(address)
        service = fold(pending.service) if pending.sitemap is None else _SITEMAPS
        visit = Visit(address, service, trail.listing, context, trail.follows, trail.position)
        visit.invocation = (pending.held and pending.held.retry) or queued.id
        return LeasedInvocation(queued, pending, visit)

    def finished(self, invocation: LeasedInvocation) -> FinishedInvocation:
        queued, cipher = invocation.queued, self._cipher
        pendings = [*invocation.children, *invocation.held]
        scenes = {id(each.scene): each.scene for each in pendings if each.scene}
        packed = {key: payloads.write_scene(scene) for key, scene in scenes.items()}
        names = {key: cipher.name_of(data.hex()) for key, data in packed.items()}
        children = [
            self.queued(each, queued.depth + (not each.held), names.get(id(each.scene)))
            for each in pendings
        ]
        failures = [self._storable(cause) for cause in invocation.failures]
        visits = [*self._own_visit(invocation, failures), *invocation.other_visits]
        for visit in visits:
            visit.cause = visit.cause and self._storable(visit.cause)
        is_check = invocation.pending.purpose is Purpose.CHECK
        return FinishedInvocation(
            queued.id,
            queued.address,
            visits,
            invocation.records,
            children,
            {names[key]: cipher.encrypt(data) for key, data in packed.items()},
            [] if is_check else failures,
            invocation.counts,
        )

    def _own_visit(self, invocation: LeasedInvocation, failures: list[str]) -> list[Visit]:
        visit, former = invocation.visit, invocation.former
        has_given = invocation.records or invocation.children or invocation.held
        if invocation.pending.purpose is Purpose.CHECK:
            is_unread = failures and visit.outcome is not Outcome.GONE
            visit.conclude(Outcome.CHECKED, failures[0] if is_unread else None)
        elif failures and visit.outcome is Outcome.GOOD and has_given:
            visit.hold, visit.cause, visit.may_retry = Hold.FOR_GOOD, failures[0], False
        elif failures and visit.outcome not in (Outcome.FAILED, Outcome.GONE):
            visit.conclude(Outcome.FAILED, failures[0])
            visit.doubts = None
            # Scrapy has retried it already. Once more is worth it for a page that used to be good.
            was_good = former is not None and bool(former.facts.gives)
            visit.may_retry = (
                was_good and not visit.facts.gives and may_retry(self._site, invocation)
            )
        elif invocation.held and not invocation.is_judged:
            return []  # its visit is made when it is read again
        return [visit]

    def _storable(self, cause: str) -> str:
        text: str = self._site.secrets.redact(cause)
        return text.replace("\0", "").encode(errors="replace").decode()[:_LONGEST_CAUSE]


def may_retry(site: Site, invocation: LeasedInvocation) -> bool:
    """Only a plain GET is ever made again, and only once."""
    pending = invocation.pending
    if invocation.is_overdue:
        return False
    if pending.held:
        return pending.held.retry is not None
    return pending.is_plain_get and pending.purpose is Purpose.HARVEST and not site.script.strict
