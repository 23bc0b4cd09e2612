"""Random shops with random faults: nothing on sale is removed, and good runs restore the truth."""

import random

import pytest

from desdl_scrapy.health import listings, pages, sessions, slips
from desdl_scrapy.store.history.holds import Holds
from desdl_scrapy.store.history.runs import State
from tests.runs import shops
from tests.runs.harness import Answer, Harvester

PAGE_FAULTS = [
    Answer(500),
    shops.MAINTENANCE,
    shops.NOT_FOUND,
    shops.TO_LOGIN,
    "",
    shops.redesigned,
]
KINDS = ["pages", "pages", "pager", "order", "sale", "logout", "currency"]


def drift(shop, chance, day):
    for number in chance.sample(sorted(shop.prices), chance.randint(0, 3)):
        del shop.prices[number]
    shop.prices |= {200 + 10 * day + n: 9.5 + n for n in range(chance.randint(0, 4))}
    for number in chance.sample(sorted(shop.prices), 4):
        shop.prices[number] += 1


def spoil(shop, harvester, chance, kind, has_details):
    lists = shop.listing_pages()
    paths = lists + [f"/p/{each}" for each in shop.prices if has_details]
    if kind == "pages":
        shop.faults = {chance.choice(lists): chance.choice(PAGE_FAULTS)}
        if has_details:
            shop.faults |= zip(chance.sample(paths[len(lists) :], 6), PAGE_FAULTS, strict=True)
    elif kind == "pager":
        shop.faults[chance.choice(shop.starts)] = shops.without_pager
    elif kind == "sale":
        shop.sell_after(shop.starts[0], shop.listed("desk")[0])
    elif kind == "order":
        salt = chance.random()

        def order(path, numbers):
            noise = random.Random(f"{salt}{path}")
            places = {each: place + noise.gauss(0, 0.7) for place, each in enumerate(numbers)}
            return sorted(numbers, key=places.get)

        shop.order = order
    else:
        late = (lambda price: "") if kind == "logout" else (lambda price: f"€{price * 0.9:.2f}")
        turn = len(paths) * 0.75
        shop.money = lambda price: (
            late(price) if len(harvester.requests) > turn else f"${price:.2f}"
        )


def harvest_nine_days(url, folder, seed, workers=1):
    chance = random.Random(seed)
    services = (shops.LISTING, shops.DETAIL, shops.API)[seed % 3]
    categories = ("desk", "wall")[: chance.randint(1, 2)]
    shop = shops.Shop(28, categories, chance.randint(3, 5), is_api=services is shops.API)
    key = chance.choice(["Sku", "Sku", None])
    harvester = Harvester(url, folder).use(services, shop, key=key, starts=shop.starts)
    sound, before = dict(vars(shop)), []
    for day, kind in enumerate([None, *chance.sample(KINDS, len(KINDS)), None]):
        drift(shop, chance, day)
        shop.faults, shop.money, shop.order = {}, sound["money"], sound["order"]
        if kind:
            spoil(shop, harvester, chance, kind, services is shops.DETAIL)
        offered = shop.truth
        report = harvester.run(workers=workers, gone_after=10)  # a fault that lasts is believed
        now = harvester.table("Sku", "Price")
        place = f"seed {seed}, day {day}, {kind}\n{report.summary()}"
        lost = ({sku for sku, _ in before} & set(shop.skus)) - {sku for sku, _ in now}
        assert not lost, place
        assert set(now) <= {*before, *offered}, place
        assert not key or len(now) == len(dict(now)), place
        if kind is None:
            assert (report.exit_code, now) == (0, shop.truth), place
            assert len(harvester.requests) <= report.counts.pages * 1.1 + 10, place
        assert report.run.state is State.PUBLISHED or kind in ("logout", "currency"), place
        before = now


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in range(1, 9))]
)
def test_nothing_on_sale_is_removed_and_a_good_run_restores_the_truth(tmp_path, seed):
    harvest_nine_days(f"sqlite:///{tmp_path}/harvest.db", tmp_path, seed)


@pytest.mark.parametrize("seed", range(9, 12))
def test_the_same_holds_for_two_workers_on_postgresql(postgres_url, tmp_path, seed):
    harvest_nine_days(postgres_url, tmp_path, seed, workers=2)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("owner", "rule", "broken"),
    [
        (pages, "_judge_empty", lambda page: pages.GOOD),
        (pages, "_judge_giving", lambda page: pages.GOOD),
        (listings, "has_moved", lambda pages: False),
        (listings, "former_next_pages", lambda now, lost: []),
        (slips, "before_new_neighbours", lambda pages, formers: []),
        (sessions, "session_changes", lambda pairs: set()),
        (Holds, "_hold_beneath", lambda *arguments: None),
    ],
)
def test_a_broken_rule_is_caught(tmp_path, monkeypatch, owner, rule, broken):
    monkeypatch.setattr(owner, rule, broken)
    with pytest.raises(AssertionError, match="seed"):
        for seed in (1, 0, 2, 3, 4, 5):
            harvest_nine_days(f"sqlite:///{tmp_path}/{seed}.db", tmp_path, seed)
