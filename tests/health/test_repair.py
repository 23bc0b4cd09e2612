"""Mending a pattern from the last good harvest, with no run around it."""

import random

import pytest

from desdl_scrapy.health.fit import Memory
from desdl_scrapy.health.repair import RepairError, mend
from desdl_scrapy.page.page import Page
from desdl_scrapy.wrapper.examples import Example, Examples
from desdl_scrapy.wrapper.learn import learn

MAKERS = ["Norvex", "Altura", "Brimley", "Cassio", "Dunmore"]
THINGS = ["Kettle", "Lamp", "Fan", "Toaster"]
OLD = '<article><h2 class="entry">{name}</h2><p class="amount">${price:.2f}</p></article>'


def catalogue():
    """Each product has an old price, and today's, which has nothing to do with it."""
    dice = random.Random(1)
    return [
        {
            "name": f"{MAKERS[n % 5]} {THINGS[n % 4]} K{100 + 7 * n}",
            "old": round(dice.uniform(9, 900), 2),
            "new": round(dice.uniform(9, 900), 2),
            "other": round(dice.uniform(9, 900), 2),
            "days": dice.randint(2, 30),
        }
        for n in range(30)
    ]


def pages(form, day, per_page=10):
    rows = [form.format(price=each[day], **each) for each in catalogue()]
    return [
        Page(
            f'<html lang="en"><p>Free over $50.00</p><main>{"".join(rows[n : n + per_page])}',
            f"https://shop.example/{n}",
        )
        for n in range(0, len(rows), per_page)
    ]


def harvest(pattern, pages):
    return [each | {"_page": page.url} for page in pages for each in pattern.extract(page)]


def taught(form=OLD, per_page=10, types=(("cost", "price"),)):
    """A pattern, and its memory of the shop."""
    before = pages(form, "old", per_page)
    objects = [{"name": each["name"], "cost": f"${each['old']:.2f}"} for each in catalogue()]
    if per_page == 1:
        examples = [Example(before[n], [objects[n]], complete=True) for n in range(3)]
    else:
        examples = [Example(before[0], objects[:2])]
    pattern = learn(Examples(examples, types=dict(types))).pattern
    return pattern, Memory(harvest(pattern, before))


REPRICED = {
    "alone": '<li class="post"><h3>{name}</h3><b>${price:.2f}</b></li>',
    "in a sentence": "<li><h3>{name}</h3><p>We tried it for {days} days. Price: ${price:.2f}"
    " Weight {days} u</p></li>",
    "beside the old one": "<li><h3>{name}</h3><del>${old:.2f}</del> <b>${price:.2f}</b></li>",
    "beside a fixed charge": "<li><h3>{name}</h3><b>${price:.2f}</b><i>Delivery $4.95</i></li>",
    "beside another amount": '<li><h3>{name}</h3><i>You save ${other:.2f}</i><b class="price">'
    "${price:.2f}</b></li>",
    "with another in one text": "<li><h3>{name}</h3><p>Was ${old:.2f}, now ${price:.2f}</p></li>",
}


@pytest.mark.parametrize("per_page", [10, 1], ids=["listing", "detail pages"])
@pytest.mark.parametrize("design", REPRICED)
def test_a_redesign_is_mended_on_a_day_when_every_price_moved(design, per_page):
    old, memory = taught(per_page=per_page)
    after = pages(REPRICED[design], "new", per_page)
    found = harvest(mend(old, memory, after, []).pattern, after)
    assert [(each["name"], each["cost"]) for each in found] == [
        (each["name"], each["new"]) for each in catalogue()
    ]


@pytest.mark.parametrize(
    "form",
    [
        "<li><h3>{name}</h3><b>${price:.2f}</b><i>${other:.2f}</i></li>",
        "<li><h3>{name}</h3><del>${old:.2f}</del></li>",
        "<li><h3>{name}</h3><i>Delivery $4.95</i></li>",
        "<li><h3>{name}</h3><i>Delivery ${other:.2f}</i></li>",
        "<li><h3>{name}</h3><i>Ships in {days} days</i></li>",
    ],
    ids=["two amounts", "struck only", "fixed charge", "varying charge", "no amount"],
)
def test_a_price_that_cannot_be_told_is_not_guessed_and_the_error_names_it(form):
    old, memory = taught()
    with pytest.raises(RepairError, match="cost"):
        mend(old, memory, pages(form, "new"), [])
