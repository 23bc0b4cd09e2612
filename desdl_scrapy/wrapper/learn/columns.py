"""Learns the rules of one column, from its examples and from the rows that nobody labelled."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from desdl_scrapy.tables.scheme import AtomList
from desdl_scrapy.wrapper.learn import cuts, features, names
from desdl_scrapy.wrapper.learn.cuts import Context, Offer
from desdl_scrapy.wrapper.learn.features import Feature
from desdl_scrapy.wrapper.learn.frames import Frame
from desdl_scrapy.wrapper.learn.looks import Looks
from desdl_scrapy.wrapper.learn.marking import Key, Mark, MarkedRow, spot_cost
from desdl_scrapy.wrapper.learn.search import MARGIN, Draft, search
from desdl_scrapy.wrapper.learn.spots import Spot
from desdl_scrapy.wrapper.learn.survey import Span, members
from desdl_scrapy.wrapper.learn.trial import Lesson, Trial
from desdl_scrapy.wrapper.places import LINK_ATTRIBUTES, OWN_TEXT
from desdl_scrapy.wrapper.rules import Cut, Rule

MOST_RULES = 8
MOST_FALLBACKS = 2
_SEEDS = 12
_CUTS = 4
_READING_COSTS = {"text": 0, "own-text": 0.3, "lines": 0.4, "text-without": 0.35, "json": 0.9}


class Candidate(NamedTuple):
    trial: Trial
    draft: Draft

    @property
    def rule(self) -> Rule:
        chosen = self.draft.features
        return Rule(
            features.selector(chosen),
            self.trial.shelf.reading,
            sum(each.part for each in chosen),
            tuple(sorted(each.label for each in chosen if each.label)),
            "".join(each.like for each in chosen),
            self.trial.offer.cut,
        )


@dataclass
class LearnedColumn:
    """`rivals` fit the examples nearly as well as the first rule. `hits` are positions."""

    rules: list[Rule] = field(default_factory=list)
    rivals: list[Rule] = field(default_factory=list)
    hits: list[tuple[int, int]] = field(default_factory=list)
    likely: list[int] = field(default_factory=list)


def learn_column(lesson: Lesson) -> LearnedColumn:
    """Adds the best rule for the examples that are left, until none is."""
    learned = LearnedColumn()
    left = [(row, mark) for row in lesson.frame.marked for mark in row.marks.get(lesson.key, ())]
    spares: list[Rule] = []
    while left and len(learned.rules) < MOST_RULES:
        candidates = _candidates(lesson, left)
        if not candidates:
            break
        best = candidates[0]
        trial, mask = best.trial, best.draft.mask
        if not learned.rules:
            learned.rivals = _rivals(candidates)
        learned.rules.append(_with_preference(best))
        spares += _fallbacks(candidates)
        learned.hits += [trial.position(index) for index in members(mask & trial.goal.right)]
        learned.likely += [trial.shelf.positions[i] for i in members(mask & trial.goal.likely)]
        left = trial.uncovered(mask)
        lesson = replace(lesson, taken=[*lesson.taken, *trial.positions(mask)])
    learned.rules += [rule for rule in spares if rule not in learned.rules][:MOST_FALLBACKS]
    return learned


def _candidates(lesson: Lesson, left: Sequence[tuple[MarkedRow, Mark]]) -> list[Candidate]:
    starts = [
        (_reading_cost(lesson, seed) + offer.cost, seed, offer)
        for row, mark, seed in _seeds(lesson, left)
        for offer in _offers(lesson, left, row, mark, seed)
    ]
    found: list[Candidate] = []
    bound = float("inf")
    for cost, seed, offer in sorted(starts, key=lambda start: start[0]):
        if cost >= bound:
            break
        trial = Trial(lesson, left, seed, offer)
        if not trial.goal.covered(trial.usable):
            continue
        if cost + trial.goal.losses(trial.usable)[0] >= bound:
            continue
        is_telling = offer.is_telling or seed.place.reading.kind == "json"
        drafts = search(
            trial.goal, Draft(0, trial.usable, cost, (), is_telling), trial.options(), bound
        )
        found += [Candidate(trial, draft) for draft in drafts]
        bound = min([bound, *(draft.score + MARGIN for draft in drafts)])
    return sorted((each for each in found if each.draft.score < bound), key=lambda c: c.draft.score)


def _reading_cost(lesson: Lesson, seed: Spot) -> float:
    place = seed.place
    reading = place.reading
    if reading.kind in _READING_COSTS:
        cost = _READING_COSTS[reading.kind]
    elif reading.detail in LINK_ATTRIBUTES:
        cost = 0.1 + 0.1 * (reading.kind == "link")
    else:
        cost = 0.7 - 0.3 * names.resembles(reading.detail, lesson.key.name)
    if reading.is_visible and lesson.key.kind is AtomList:
        cost += 0.3 * (place.element.tag not in ("a", "li"))
    elif reading.is_visible:
        # Of nested elements with one text: the innermost link or named one, else the outermost,
        # since a cell outlasts the bold type in it.
        survey = lesson.looks.survey
        at = survey.position[place.element]
        same = [
            p
            for p in range(at, survey.end[at] + 1)
            if p in survey.elements and survey.text(p) == place.text
        ]
        worth = [
            0.3 if lesson.looks.names(p) else 0.1 * (survey.elements[p].tag == "a") for p in same
        ]
        cost += max(worth[1:], default=0)
        cost += 0.1 * (survey.text(survey.parent[at]) == place.text and not any(worth[:1]))
    if not seed.is_whole:
        cost += 0.6 * (not reading.is_visible) + 1.6 * lesson.is_shown_whole
    return cost


def _seeds(
    lesson: Lesson, left: Sequence[tuple[MarkedRow, Mark]]
) -> Iterator[tuple[MarkedRow, Mark, Spot]]:
    """Occurrences to generalise from: each kind of place that a value of the first rows is in."""
    firsts: dict[MarkedRow, Mark] = {}
    for row, mark in left:
        firsts.setdefault(row, mark)
    survey = lesson.looks.survey
    seeds: dict[object, tuple[MarkedRow, Mark, Spot]] = {}
    support: dict[object, set[MarkedRow]] = defaultdict(set)
    for row, mark in list(firsts.items())[:6]:
        for spot in lesson.spots(row, mark)[:200]:
            element = spot.place.element
            look = lesson.look(survey.position[element])
            kind = spot.place.reading, element.tag, look, spot.is_whole
            seeds.setdefault(kind, (row, mark, spot))
            support[kind].add(row)
            if spot == mark.spot and lesson.frame.rows != "page":
                seeds[kind] = seeds[kind] if seeds[kind][0] is not row else (row, mark, spot)
    ranked = sorted(seeds, key=lambda kind: spot_cost(seeds[kind][2]) - 1.5 * len(support[kind]))
    return (seeds[kind] for kind in ranked[:_SEEDS])


def _offers(
    lesson: Lesson, left: Sequence[tuple[MarkedRow, Mark]], row: MarkedRow, mark: Mark, seed: Spot
) -> list[Offer]:
    """The few cuts of the seed's text that work for most examples."""
    text, end, split = seed.place.text, seed.end, ""
    if lesson.key.kind is AtomList and (split := _splitter(lesson, seed)):
        marks = row.marks[lesson.key]
        joined = cuts.separators(text, [each.value for each in marks], seed.start)
        if joined and mark is marks[0]:
            end = joined[1]
        else:
            split = ""
    before, after = text[: seed.start], text[end:]
    fixed_before, fixed_after = before, after
    for key, marks in row.marks.items():
        for other in marks if key != lesson.key else ():
            if any(spot.place == seed.place for spot in other.spots):
                fixed_before = fixed_before.rpartition(other.value)[2]
                fixed_after = fixed_after.partition(other.value)[0]
    contexts = Context(before, fixed_before), Context(after, fixed_after)
    offers = list(
        cuts.offers(contexts[0], text[seed.start : end], contexts[1], lesson.values[:30], split)
    )
    if len(offers) == 1:
        return _unbounded(lesson, seed) if offers == [cuts.WHOLE] else offers
    examples = [
        (
            each.value,
            {
                s.place.text
                for s in lesson.spots(r, each)
                if _is_akin(s, seed) and len(s.place.text) < 3 * len(text) + 200
            },
        )
        for r, each in left[:12]
    ]

    def yields(offer: Offer, text: str, value: str) -> bool:
        return any(found == value for found, _ in offer.values(text))

    def standing(offer: Offer) -> float:
        misses = sum(not any(yields(offer, t, value) for t in texts) for value, texts in examples)
        return offer.cost + 2 * misses

    # Cuts that do the same to every text of this kind are one cut, and the cheapest stands for it.
    probes = lesson.texts_like(seed)
    distinct: dict[object, tuple[float, Offer]] = {}
    viable = (o for o in sorted(offers, key=lambda o: o.cost) if yields(o, text, mark.value))
    for offer in islice(viable, 30):
        outputs = tuple(tuple(value for value, _ in offer.values(probe)) for probe in probes)
        barren = sum(not (each and cuts.is_alike(each[0], lesson.values[:20])) for each in outputs)
        score = standing(offer)
        distinct.setdefault(
            (outputs, offer.is_telling, round(score - offer.cost)),
            (score + barren / len(probes), offer),
        )
    return [offer for _, offer in sorted(distinct.values(), key=lambda each: each[0])[:_CUTS]]


def _unbounded(lesson: Lesson, seed: Spot) -> list[Offer]:
    """A text node ends at a label or a link. Where an editor left that tag out, the words do."""
    if seed.place.reading != OWN_TEXT:
        return [cuts.WHOLE]
    texts = lesson.texts_like(seed)
    edges = {"after": "^", "before": "$"}
    for label in (each.label for each in lesson.labels(seed.place, "") if each.label):
        words = label.text
        if label.relation == "after" and any(text.startswith(words) for text in texts):
            edges["after"] = f"^(?:{cuts.literal(words)})?"
        if label.relation == "before" and any(f" {words}" in text for text in texts):
            edges["before"] = f"(?: {cuts.literal(words)}|$)"
    if edges == {"after": "^", "before": "$"}:
        return [cuts.WHOLE]
    return [Offer(Cut(f"{edges['after']}(.+?){edges['before']}"), 0), Offer(Cut(), 0.5)]


def _is_akin(spot: Spot, seed: Spot) -> bool:
    readings = {spot.place.reading, seed.place.reading}
    is_read_alike = len(readings) == 1 or all(each.is_visible for each in readings)
    return is_read_alike and spot.place.element.tag == seed.place.element.tag


def _splitter(lesson: Lesson, seed: Spot) -> str:
    """What parts the list's items where they are in one text, in places like the seed."""
    found: list[str] = []
    for row in lesson.frame.marked:
        marks = row.marks.get(lesson.key, [])
        values = [mark.value for mark in marks]
        for spot in lesson.spots(row, marks[0]) if len(marks) > 1 else ():
            if _is_akin(spot, seed) and (
                joined := cuts.separators(spot.place.text, values, spot.start)
            ):
                found += joined[0]
                break
    if " " in found and any(" " in value for value in lesson.values):
        return ""
    is_single = all(len(row.marks.get(lesson.key, ())) < 2 for row in lesson.frame.marked)
    is_terse = all("," not in value and value.count(" ") < 4 for value in lesson.values)
    is_item = seed.is_whole and seed.place.element.tag in ("a", "li")
    if is_single and is_terse and not is_item and seed.place.reading.is_visible:
        return ", "
    return cuts.splitter(found)


def _with_preference(candidate: Candidate) -> Rule:
    """Adds the narrow selector that settles a tie, and that finds a value on a page quickly."""
    trial, draft = candidate
    lesson, rule = trial.lesson, candidate.rule
    if lesson.key.kind is AtomList or lesson.frame.rows != "page":
        return rule
    right = draft.mask & trial.goal.right
    shared = [
        feature
        for feature, mask in trial.options()
        if feature.css
        and (feature.is_tag or feature.cost - 0.12 * min(feature.level, 3) <= 0.9)
        and not feature.css.endswith("+ ")
        and trial.goal.covered(right & mask) == trial.goal.covered(right)
    ]
    near = [each for each in shared if not each.is_loose and each.level <= 2]
    named = [each for each in shared if each.is_loose and each.level > 2 and not each.is_tag]
    extra = [*_one_a_level(near), *sorted(named, key=lambda each: each.level)[:1]]
    fixed = {(each.css, each.level) for each in extra}
    own = [each for each in draft.features if (each.css, each.level) not in fixed]
    prefer = features.selector([*own, *extra])
    return replace(rule, prefer="" if prefer == rule.css else prefer)


def _one_a_level(shared: Sequence[Feature]) -> list[Feature]:
    cheapest = {(f.level, f.is_tag): f for f in sorted(shared, key=lambda each: -each.cost)}
    return list(cheapest.values())


def _fallbacks(candidates: Sequence[Candidate]) -> Iterator[Rule]:
    """Rules that name the value in another way, for pages on which the best one finds nothing."""
    best = candidates[0]
    lesson = best.trial.lesson
    if lesson.frame.rows == "order":
        return
    used = [_grounds(best)]
    for each in candidates[1:]:
        goal, draft = each.trial.goal, each.draft
        is_sound = (
            draft.is_telling
            and not any(feature.is_positional for feature in draft.features)
            and not draft.mask & (goal.forbidden | goal.unlikely | goal.late | goal.doubtful)
            and goal.covered(draft.mask) == len(goal.wanted)
            and not draft.mask & ~goal.right & ~goal.likely
            and (
                each.trial.offer.is_telling or each.trial.offer.cut in (Cut(), best.trial.offer.cut)
            )
            and (
                lesson.frame.rows == "page" or draft.mask.bit_count() == best.draft.mask.bit_count()
            )
        )
        if is_sound and all(_grounds(each).isdisjoint(other) for other in used):
            used.append(_grounds(each))
            yield replace(each.rule, fallback=True)


def _grounds(candidate: Candidate) -> set[object]:
    """What a rule leans on. One that leans on the same things fails when it does."""
    tag = candidate.trial.seed.place.element.tag
    grounds: set[object] = {
        ("label", tag) if feature.label else feature.css
        for feature in candidate.draft.features
        if feature.is_telling
    }
    if candidate.trial.offer.is_telling:
        grounds.add(("label", tag))
    reading = candidate.trial.shelf.reading
    return grounds | {reading} if reading.kind == "json" else grounds


def _rivals(candidates: Sequence[Candidate]) -> list[Rule]:
    best = candidates[0]
    seen = {(id(best.trial), best.draft.mask)}
    rivals = []
    for each in candidates[1:]:
        if (
            each.draft.score < best.draft.score + 0.7
            and (id(each.trial), each.draft.mask) not in seen
        ):
            seen.add((id(each.trial), each.draft.mask))
            rivals.append(each.rule)
    return rivals[:3]
