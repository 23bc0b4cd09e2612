"""Whether a page that answered is good, gone or failed. The first rule that fits decides."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from desdl_scrapy.health.facts import Facts
from desdl_scrapy.health.visits import Outcome, Visit

MISFIT = "it shows known objects that the script no longer finds"
ERROR_PAGE = "it gives a record with none of the values that it had"
FILTERED_BY_IF = "filtered by an IF"
REDIRECTED_FOR_GOOD = "it is redirected for good to another kind of page"
OTHER_CURRENCY = "it has another currency in "

FEWEST_CURRENCY_CHANGES = 3
_MOST_REMEMBERED = 100  # markups or empty pages of one service


class PageVerdict(NamedTuple):
    outcome: Outcome
    cause: str | None = None


GOOD = PageVerdict(Outcome.GOOD)


@dataclass
class ServiceHabits:
    """What a service's good pages are like."""

    markups: set[str] = field(default_factory=set)
    most_given: int = 0
    # These two are of the last published run alone.
    currencies: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    empty_pages: list[Visit] = field(default_factory=list)

    def learn(self, facts: Facts) -> None:
        self.most_given = max(self.most_given, facts.gives)
        if facts.gives and facts.landing is None and len(self.markups) < _MOST_REMEMBERED:
            self.markups.add(facts.markup)

    def recall(self, visits: Iterable[Visit], cutoff: int) -> None:
        for visit in visits:
            self.learn(visit.facts)
            for column, currencies in visit.facts.currencies.items():
                self.currencies[column].update(filter(None, currencies))
            # A new address that is empty may be a block page, so it has to last before it counts.
            is_proven = visit.facts.words and visit.since <= cutoff
            if is_proven and len(self.empty_pages) < _MOST_REMEMBERED:
                self.empty_pages.append(visit)

    def is_new_markup(self, facts: Facts) -> bool:
        return bool(self.markups) and facts.markup not in self.markups


@dataclass(frozen=True, slots=True)
class PageBefore:
    """The page whose pager led to this one."""

    name: str
    may_be_last: bool  # it gave less than its listing's first page, or is that page


@dataclass(slots=True)
class PageEvidence:
    """All that a page is judged by."""

    facts: Facts
    habits: ServiceHabits
    former: Visit | None = None  # its address's last good visit
    before: PageBefore | None = None
    is_first_run: bool = False
    has_body: bool = True
    is_moved_for_good: bool = False  # every redirect was a 301 or a 308
    lands_on_other_service: bool = False
    lacks_keys: bool = False  # it has records that should have a KEY, and none has
    lacking: float = 0.0  # the share of its records' other columns that are blank
    has_figure: bool = False  # its one record has a price or a typed number
    is_filtered: bool = False  # an IF was false, on the kind of page that it was
    takes_any_currency: bool = False

    @property
    def known(self) -> Facts | None:
        """The former facts, unless they are of a release that kept next to none."""
        return self.former.facts if self.former and self.former.service is not None else None

    @property
    def used_to_give(self) -> bool:
        return self.former is not None and not self.former.facts.is_empty

    @property
    def twins(self) -> list[Visit]:
        """The service's pages that were already empty, and that this one reads as."""
        return [each for each in self.habits.empty_pages if self.facts.reads_as(each.facts)]


def judge_page(page: PageEvidence) -> PageVerdict:
    if leads_elsewhere(page):
        if page.is_moved_for_good:
            return PageVerdict(Outcome.GONE, REDIRECTED_FOR_GOOD)
        return PageVerdict(Outcome.FAILED, "it is redirected to another kind of page")
    return _judge_giving(page) if page.facts.gives else _judge_empty(page)


def leads_elsewhere(page: PageEvidence) -> bool:
    """Whether it is redirected to another kind of page, such as a login or its category."""
    facts, known = page.facts, page.known
    if facts.landing is None:
        return False
    if known is None or known.is_empty:
        is_heading = page.former is None and facts.gives == 1 and page.lacking >= 0.5
        return (page.lands_on_other_service or is_heading) and page.habits.is_new_markup(facts)
    if facts.name and facts.name == known.name:
        return False
    if facts.landing == known.landing:  # it always led there
        return False
    is_other_object = set(facts.records).isdisjoint(known.records) and facts.markup != known.markup
    is_other_object &= bool(known.records) and page.habits.is_new_markup(facts)
    gives_nothing = facts.is_empty and not page.twins
    return page.lands_on_other_service or gives_nothing or is_other_object


def may_be_error_page(page: PageEvidence) -> bool:
    """For a new address: whether its one record may be no more than an error's heading."""
    is_odd = page.lacking >= 0.5 and page.habits.is_new_markup(page.facts)
    return page.former is None and not page.is_first_run and page.facts.gives == 1 and is_odd


def _judge_giving(page: PageEvidence) -> PageVerdict:
    facts, had = page.facts, page.former.facts if page.former else Facts()
    if page.lacks_keys and (had.has_key or (page.lacking >= 0.5 and not facts.links)):
        return PageVerdict(Outcome.FAILED, "its records lack their KEY")
    is_single = len(had.records) == 1 == len(facts.records)
    if is_single and (verdict := _judge_only_record(page)) is not GOOD:
        return verdict
    if not page.takes_any_currency and (column := _changed_currency(page)):
        return PageVerdict(Outcome.FAILED, OTHER_CURRENCY + column)
    return GOOD


def _judge_only_record(page: PageEvidence) -> PageVerdict:
    """For a page that gives one record, and gave one before."""
    facts, known = page.facts, page.known
    is_other = page.former is not None and set(facts.values).isdisjoint(page.former.facts.values)
    if known is None:
        return PageVerdict(Outcome.UNSURE, ERROR_PAGE) if is_other and page.lacking else GOOD
    has_other_markup = facts.markup != known.markup and page.habits.is_new_markup(facts)
    # A listing's last page may have one object today, and had another yesterday.
    if page.habits.most_given > 1 and facts.name == known.name:
        return GOOD
    # A page that is read only for its prices has none of its values after a sale.
    is_repriced = page.has_figure and (facts.name == known.name or not facts.markup)
    is_changed = has_other_markup or not set(known.columns) <= set(facts.columns)
    if is_other and is_changed and not is_repriced:
        return PageVerdict(Outcome.FAILED, ERROR_PAGE)
    if has_other_markup and not facts.has_key and 2 * len(facts.columns) < len(known.columns):
        return PageVerdict(Outcome.FAILED, "its record has lost most of its columns")
    return GOOD


def _changed_currency(page: PageEvidence) -> str | None:
    known = page.known or Facts()
    for column, currencies in page.facts.currencies.items():
        had = known.currencies.get(column, [])
        usual = page.habits.currencies.get(column, set()).union(filter(None, had))
        if len(usual) == 1 and set(filter(None, currencies)) - usual:
            return column
        formerly = dict(zip(known.records, had, strict=False))
        pairs = zip(page.facts.records, currencies, strict=True)
        changes = sum(bool(now) and (formerly.get(each) or now) != now for each, now in pairs)
        if changes >= FEWEST_CURRENCY_CHANGES and 2 * changes > len(currencies):
            return column
    return None


def _judge_empty(page: PageEvidence) -> PageVerdict:
    facts, known, before = page.facts, page.known, page.before
    had = page.former.facts if page.former else Facts()
    # An older release did not tell a service's own links from the others.
    used_to_give = bool(had.records) or (
        bool(had.links) and set(had.links).isdisjoint(facts.own_links)
    )
    if facts.own_links and not used_to_give:
        return GOOD  # a hub
    if known and known.is_empty and facts.reads_as(known):
        return GOOD
    if page.is_filtered and (page.used_to_give or before):
        return PageVerdict(Outcome.GOOD, FILTERED_BY_IF)
    if before:
        is_end = any(each.follows is not None for each in page.twins)
        has_name = bool(facts.name) and facts.name == before.name
        if is_end or has_name or (before.may_be_last and page.is_first_run):
            return PageVerdict(Outcome.GOOD, "its listing ends before this page")
    if not page.has_body and (page.used_to_give or (page.habits.most_given and not page.former)):
        return PageVerdict(Outcome.FAILED, "it has no body")
    if not (page.used_to_give or before):
        return GOOD
    keeps_name = known is not None and bool(facts.name) and facts.name == known.name
    if keeps_name and (page.habits.most_given > 1 or not used_to_give):
        return PageVerdict(Outcome.GOOD, "its listing is empty")
    is_unknown = (page.former and not known) or (not page.former and before and before.may_be_last)
    if keeps_name or is_unknown or page.twins:
        return PageVerdict(Outcome.UNSURE, "it gives nothing")
    return PageVerdict(Outcome.FAILED, "it gives nothing, and is not the page that it was")
