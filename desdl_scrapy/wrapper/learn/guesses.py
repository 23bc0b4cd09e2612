"""What the unlabelled rows suggest: which places likely hold the column, and which do not."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import islice
from typing import NamedTuple

from desdl_scrapy.wrapper import names
from desdl_scrapy.wrapper.learn.features import Feature
from desdl_scrapy.wrapper.learn.looks import Look
from desdl_scrapy.wrapper.learn.shapes import are_figures, distance, has_words, is_alike
from desdl_scrapy.wrapper.learn.traits import traits
from desdl_scrapy.wrapper.learn.trial import RuleTrial
from desdl_scrapy.wrapper.masks import members, union
from desdl_scrapy.wrapper.names import NameKind

_FAR_OUTLINE = 0.6
_ELLIPSES = ("...", "…")


class Guesses(NamedTuple):
    """Masks of places. An `odd` one stands where a value does, but has another shape."""

    likely: int = 0
    unlikely: int = 0
    doubtful: int = 0
    odd: int = 0


def guess(trial: RuleTrial, unlabelled: int) -> Guesses:
    lesson = trial.lesson
    expected = unlabelled & trial.indexed.within(lesson.frame.region)
    if not expected:
        return Guesses(unlikely=unlabelled)
    models = _models(trial)
    alike, unlike = _by_look(trial, models, expected)
    suspects = _suspects(trial, models, alike)
    alike &= expected & ~suspects

    def giving(test: Callable[[str], bool]) -> int:
        return trial.indexed.mask(i for i in members(alike) if any(map(test, trial.values(i))))

    odd = giving(lambda value: not is_alike(value, lesson.values))
    may_miscut = bool(trial.cutter.cut.regex) and not trial.cutter.only_trims
    doubtful = _imitations(trial, alike) | (odd if may_miscut else 0)
    if may_miscut and are_figures(lesson.values):
        doubtful |= giving(lambda value: distance(value, lesson.values) > _FAR_OUTLINE)
    if not any(value.endswith(_ELLIPSES) for value in lesson.values):
        doubtful |= giving(lambda value: value.endswith(_ELLIPSES))
    unlikely = unlabelled & (unlike | suspects | ~expected)
    return Guesses(alike & ~odd & ~doubtful, unlikely, doubtful, odd)


def _models(trial: RuleTrial) -> list[int]:
    """The example places that look as the seed does."""
    lesson, places = trial.lesson, trial.indexed.places
    own = lesson.look(trial.seed.place)
    models = [i for i in members(trial.right) if lesson.look(places[i]).tags == own.tags]
    if lesson.frame.rows == "page":
        return [i for i in models if own.names <= lesson.look(places[i]).names] or models
    return models


def _by_look(trial: RuleTrial, models: Sequence[int], expected: int) -> tuple[int, int]:
    """The places that look like the values, and those that look like known non-values."""
    lesson, indexed = trial.lesson, trial.indexed
    own = lesson.look(trial.seed.place)
    common = own.names.intersection(*(lesson.look(indexed.places[i]).names for i in models))
    groups: dict[Look, list[int]] = defaultdict(list)
    for index in members(expected | trial.wrong):
        groups[lesson.look(indexed.places[index])].append(index)
    wrong_looks = {lesson.look(indexed.places[index]) for index in members(trial.wrong)}
    wrong_tags = {look.tags for look in wrong_looks} - lesson.right_tags
    alike: list[int] = []
    unlike: list[int] = []
    for look, indexes in groups.items():
        if look.tags == own.tags and common <= look.names:
            alike += indexes
        elif look.tags in wrong_tags or (look in wrong_looks and look.names - common):
            unlike += indexes
    return indexed.mask(alike), indexed.mask(unlike)


def _suspects(trial: RuleTrial, models: Sequence[int], alike: int) -> int:
    """Look-alikes that lack the values' label, or share a sign with a known non-value."""
    lesson, indexed = trial.lesson, trial.indexed
    wrong = alike & trial.wrong
    if not wrong:
        return 0
    suspects = 0
    if len(models) > 1 or lesson.frame.rows == "page":
        plain = (each for each in trial.labels if each.is_name)
        own = indexed.mask(models)
        deciding = [mask for mask in map(trial.mask, plain) if mask & (own | wrong) == own]
        suspects = ~union(deciding) if deciding else 0
    for index in islice(members(wrong), 6):
        place = indexed.places[index]
        signs = [
            Feature(cost, css) for css, cost, kind in traits(place.element) if kind <= NameKind.CLUE
        ]
        signs += [each for each in lesson.labels(place) if each.is_telling]
        for sign in signs:
            mask = trial.mask(sign)
            if not mask & trial.right and ((mask & wrong).bit_count() > 1 or sign.is_name):
                suspects |= mask
    texts = Counter(indexed.places[index].text for index in members(alike))
    often = max(2, len(lesson.frame.guessed) / 2)
    known = {indexed.places[index].text for index in members(wrong)}.difference(lesson.values)
    fixed = {text for text in known if texts[text] >= often and has_words(text)}
    suspects |= indexed.mask(
        index for index in members(alike) if indexed.places[index].text in fixed
    )
    return suspects & alike


def _imitations(trial: RuleTrial, alike: int) -> int:
    """Where the seed's value is really an inner element's, the look-alikes whose value is not."""
    dom, looks, seed = trial.dom, trial.lesson.looks, trial.seed
    at = dom.position[seed.place.element]
    holders = [p for p in dom.elements_in(dom.span(at)) if seed.value in dom.text(p)]
    if not seed.place.reading.is_visible or len(holders) < 2:
        return 0
    inner = holders[-1]
    way = [p for p in dom.lineage(inner) if p > at and (p == inner or looks.names(p))]
    is_inner_named = any(map(looks.names, way))
    if dom.text(inner) == dom.text(at) and (looks.names(at) or not is_inner_named):
        return 0
    css = " ".join(names.step(dom.elements[each]) for each in reversed(way))

    def is_held(index: int) -> bool:
        inside = trial.indexed.places[index].element.select(css)
        return any(trial.values(index)[0] in dom.text(dom.position[each]) for each in inside)

    return trial.indexed.mask(index for index in members(alike) if not is_held(index))
