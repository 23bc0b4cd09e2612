"""Chooses, among all the amounts on a product's page, the one that a buyer pays today."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, islice, pairwise, takewhile
from math import log2

from desdl_scrapy.page.values import apply_types
from desdl_scrapy.wrapper.structured import Fact, structured_data
from desdl_scrapy.wrapper.suggest import vocabulary
from desdl_scrapy.wrapper.suggest.forms import is_lone_price, prices_in
from desdl_scrapy.wrapper.suggest.outline import Box, Outline, Zone
from desdl_scrapy.wrapper.suggest.price_weights import PRICE_WEIGHTS
from desdl_scrapy.wrapper.suggest.records import RecordBoxes
from desdl_scrapy.wrapper.suggest.values import SuggestedValue

_LONGEST_PRICE = 40
_MOST_AMOUNTS = 400
_NEAR = 6  # leaves
_OFFER_PATHS = (
    "Product.offers.price",
    "Product.offers.priceSpecification.price",
    "Product.offers.lowPrice",
    "Product.offers.offers.price",
    "Product.hasVariant.offers.price",
    "Product.price",
    "Offer.price",
)
_SCRIPTED = re.compile(r"""[pP]rice["']?\s?[:=]\s?["']?(\d{1,9}(?:\.\d\d?)?)(?![\d.]|,\d)""")
# An amount, or a range of them, with no sign or an unknown one. A style sheet may draw the sign.
_BARE = re.compile(r"[^\d%-]{0,4}?(\d(?:[\d., ]*\d)?)(?: ?[-–] ?\d[\d., ]*)?[^\d%]{0,5}")
_NEVER_FIRST = ("above_headline", "above_neighbour", "other", "net", "listed")
_META_NAMES = ("product:sale_price:amount", "product:price:amount", "og:price:amount")


@dataclass
class Amount:
    """A place that may hold the price. `box` is None for one in markup that is not shown."""

    value: SuggestedValue
    currency: str | None
    box: Box | None
    traits: dict[str, float] = field(default_factory=dict)

    @property
    def is_struck(self) -> bool:
        return bool(self.box and self.box.zone & Zone.STRUCK)

    @property
    def is_former(self) -> bool:
        return self.is_struck or bool(self.traits.get("former"))

    @property
    def score(self) -> float:
        return sum(PRICE_WEIGHTS[trait] * degree for trait, degree in self.traits.items())


def amounts_on(outline: Outline, headline: Box | None) -> list[Amount]:
    """Each amount that is not crossed out, with the traits that `PRICE_WEIGHTS` weighs."""
    shown = list(islice(_shown(outline, outline.leaves), _MOST_AMOUNTS))
    data = structured_data(outline.page)
    offered = _stated(outline, [fact for path in _OFFER_PATHS for fact in data.schema(path)])
    tagged = _stated(outline, [fact for name in _META_NAMES for fact in data.meta.get(name, ())])
    loose = outline.page.document.select("[itemprop=price]")[:1]
    offered = offered or _stated(outline, [Fact(e.attr("content") or e.text, e) for e in loose])
    _add_places(shown, outline, headline)
    _compare_neighbours(outline, shown)
    plain = (each for each in shown if each.box and not each.box.zone and not each.is_former)
    if first := next((e for e in plain if not any(map(e.traits.get, _NEVER_FIRST))), None):
        first.traits["first"] = 1
    counts = Counter(each.value.meaning for each in shown)
    scripts = (each.text for each in outline.page.document.select("script:not([type*='ld+json'])"))
    scripted = {float(found[1]) for text in scripts for found in _SCRIPTED.finditer(text)}
    for amount in (*offered, *tagged):
        amount.traits["unshown"] = 1
    amounts = [*shown, *offered, *tagged]
    for amount in amounts:
        number = amount.value.meaning
        amount.traits |= {
            "offered": any(each.value.meaning == number for each in offered),
            "first_offered": any(each.value.meaning == number for each in offered[:1]),
            "tagged": any(each.value.meaning == number for each in tagged),
            "scripted": number in scripted,
            "repeated": log2(min(counts[number], 4) or 1),
            "former_elsewhere": any(
                each is not amount and each.value.meaning == number and each.is_former
                for each in shown[:12]
            ),
        }
    return [amount for amount in amounts if not amount.is_struck]


def record_prices(
    outline: Outline, records: Sequence[RecordBoxes]
) -> Iterator[tuple[int, SuggestedValue]]:
    """Each record's price. It is sought anew in each, since a sale changes the markup."""
    for row, record in enumerate(records):
        amounts = list(_shown(outline, outline.leaves_of(record)))
        for amount in amounts:
            amount.traits = _own_traits(amount, amount.box, outline) if amount.box else {}
        _compare_neighbours(outline, amounts)
        if amounts := [each for each in amounts if not each.traits["in_sentence"]]:
            best = max(amounts, key=lambda e: (not e.is_former, bool(e.currency), e.score)).value
            yield row, replace(best, meaning=None)


def _stated(outline: Outline, facts: Sequence[Fact]) -> list[Amount]:
    found = (_amount(outline, SuggestedValue.of(fact), None) for fact in facts[:_MOST_AMOUNTS])
    return [amount for amount in found if amount]


def _amount(outline: Outline, value: SuggestedValue, box: Box | None) -> Amount | None:
    typed = apply_types({"price": value.sourced}, {"price": "price"}, outline.page)
    if not typed["price"] or typed["price"] < 0:
        return None
    currency = typed.get("_currency", {}).get("price")
    return Amount(replace(value, meaning=typed["price"]), currency, box)


def _shown(outline: Outline, leaves: Sequence[Box]) -> Iterator[Amount]:
    """The amounts in some leaves. One that is spread over elements is read from them all."""
    end = 0
    for leaf in leaves:
        if leaf.start < end or not re.search(r"\d", leaf.run) or len(leaf.run) > 120:
            continue
        around = takewhile(lambda box: box.size <= _LONGEST_PRICE, leaf.ancestors())
        priced = [box for box in (leaf, *around) if is_lone_price(box.text)]
        if read := [amount for box in priced if (amount := _amount(outline, box.value, box))]:
            widest = read[-1].value.meaning, read[-1].currency
            amount = next(each for each in read if (each.value.meaning, each.currency) == widest)
            end = amount.box.end if amount.box else end
            yield amount
        elif number := _signless_price(outline, leaf):
            yield from filter(None, [_amount(outline, leaf.value.cut(number), leaf)])
        else:
            box = leaf if prices_in(leaf.run) else _phrase_around(leaf)
            found = (_amount(outline, box.value.cut(text), box) for text in prices_in(box.text))
            yield from filter(None, found)
            end = box.end if prices_in(box.text) else end


def _phrase_around(leaf: Box) -> Box:
    """In "from $<b>99</b> each", the sign is in the text around the number."""
    around = takewhile(lambda box: box.size <= _LONGEST_PRICE, leaf.ancestors())
    phrase = next((box for box in around if box.size > leaf.size), leaf)
    prices = prices_in(phrase.text)
    return phrase if len(prices) == 1 and leaf.run in prices[0] else leaf


def _signless_price(outline: Outline, leaf: Box) -> str:
    """A number that its label or its markup calls a price."""
    label, _, rest = leaf.run.rpartition(":")
    if prices_in(leaf.run) and label:
        return ""
    before = outline.leaves[leaf.start - 1] if leaf.start else leaf
    # What stands before a row is the heading of another column.
    if not label and before.element.closest("tr") == leaf.element.closest("tr"):
        label = before.run
    is_labelled = label.strip(" :").casefold() in vocabulary.PRICE_NAMES
    bare = _BARE.fullmatch(rest.strip())
    return bare[1] if bare and (is_labelled or _is_called_price(leaf)) else ""


def _is_called_price(leaf: Box) -> bool:
    """Whether the markup calls a number a price. One that has other digits by it may be a part."""
    around = islice(leaf.ancestors(), 2)
    digits = re.findall(r"\d", leaf.run)
    return any(
        box.words & vocabulary.PRICE_NAMES and re.findall(r"\d", box.text) == digits
        for box in around
    )


def _add_places(amounts: Sequence[Amount], outline: Outline, headline: Box | None) -> None:
    """Adds what each amount's place on the page says of it."""
    buttons = buy_buttons(outline)
    # Amounts in the same markup are of several things only if links part them.
    parts = list(accumulate(leaf.tag == "a" for leaf in outline.leaves))
    places = {(each.box.lineage, parts[each.box.start]) for each in amounts if each.box}
    lineages = Counter(lineage for lineage, _ in places)
    for amount in amounts:
        if box := amount.box:
            amount.traits |= _own_traits(amount, box, outline)
            amount.traits["listed"] = lineages[box.lineage] > 2
            amount.traits["from_button"] = _distance(box, buttons)
            amount.traits["from_headline"] = _distance(box, [headline] if headline else [])
            amount.traits["above_headline"] = bool(headline and box.start < headline.start)


def _compare_neighbours(outline: Outline, amounts: Sequence[Amount]) -> None:
    for one, other in pairwise(amounts):
        if one.box and other.box and _are_near(outline, one.box, other.box):
            low, high = sorted((one, other), key=lambda each: float(each.value.meaning or 0))
            ratio = float(low.value.meaning or 0) / float(high.value.meaning or 1)
            if 0.25 < ratio < 1 and not (low.is_struck or low.traits["other"] or low.traits["net"]):
                high.traits["above_neighbour"] = 1
                low.traits["beside_former"] = high.is_former


def _are_near(outline: Outline, one: Box, other: Box) -> bool:
    """A link between two amounts, like the edge of a sidebar, shows that they are of two things."""
    if other.start - one.end >= _NEAR or (one.zone ^ other.zone) & (Zone.RELATED | Zone.FRAME):
        return False
    return all(leaf.tag != "a" for leaf in outline.leaves[one.end : other.start])


def _own_traits(amount: Amount, box: Box, outline: Outline) -> dict[str, float]:
    close = [box, *takewhile(lambda each: each.size <= box.size + 24, box.ancestors())]
    alone = [each for each in close if len(prices_in(each.text)) <= 1] or [box]
    words = {word for each in (*alone, *box.children) for word in each.words}
    wording = alone[-1].text.replace(amount.value.text, " ").strip()
    before = outline.leaves[box.start - 1].run if box.start else ""
    if not wording and len(before) < 24 and not prices_in(before):
        wording = before
    is_leading = alone[-1].text.startswith(amount.value.text)
    purpose = vocabulary.PRICE_TERMS.sub("", wording) if is_leading else wording
    classes = " ".join(name for each in alone for name in each.classes)
    is_former = words & vocabulary.FORMER_PRICE_NAMES or re.search(r"(?i)list[-_]?price", classes)
    wider = {word for each in islice(box.ancestors(), 4) for word in each.words}
    return {
        "named": bool((words | wider) & vocabulary.PRICE_NAMES),
        "present": bool(
            words & vocabulary.PRESENT_PRICE_NAMES or vocabulary.PRESENT_PRICE.search(wording)
        ),
        "net": bool(vocabulary.NET_PRICE.search(wording)),
        "former": bool(is_former or vocabulary.FORMER_PRICE.search(wording)),
        "other": bool(
            words & vocabulary.OTHER_AMOUNT_NAMES or vocabulary.OTHER_AMOUNT.search(purpose)
        ),
        "in_sentence": len(box.text) > len(amount.value.text) + 20,
        "in_link": box.element.closest("a[href]:not([href^='#'])") is not None,
        "in_frame": bool(box.zone & Zone.FRAME),
        "related": bool(box.zone & Zone.RELATED),
        "hidden": bool(box.zone & Zone.HIDDEN),
    }


def _distance(box: Box, others: Sequence[Box]) -> float:
    """From 0 to 1, by the doublings of the leaves between a box and the nearest of the others."""
    gap = min((abs(box.start - other.start) for other in others), default=30)
    return min(log2(1 + gap / 4) / 6, 1)


def buy_buttons(outline: Outline) -> list[Box]:
    """Where the page's own product is bought. An `input` has no box, so its parent stands in."""
    found = [leaf for leaf in outline.leaves if leaf.size < 40 and vocabulary.BUY.search(leaf.run)]
    inputs = outline.page.document.select(
        "input:is([type=submit i], [type=button i], [type=image i]), a > img, button > img"
    )
    labelled = ((each, each.attr("value") or each.attr("alt") or "") for each in inputs)
    holders = {each.parent for each, label in labelled if vocabulary.BUY.search(label[:40])}
    found += [box for box in outline.boxes if not box.run and box.element in holders]
    return [box for box in found if not box.zone & (Zone.RELATED | Zone.FRAME)]
