"""Rows of several kinds in one table, taught with few objects, partial ones, and samples."""

import pytest

from desdl_scrapy.wrapper.examples import Example
from tests.wrapper.teaching import each, learned, page, rows

DISCS = rows("title band disc", ("Pips", "Nine Ladders", "Vinyl"), ("Low Tide", "Duo Voss", "Tape"))
BOOKS = rows(
    "title writer cover", ("Windfall", "Edith Karume", "Cloth"), ("Knots", "Bram Lee", "Paper")
)
LOTS = rows("lot bid", ("Cider press", "$140.00"), ("Tide chart", "$8.00"))
SHELVES = [
    (DISCS, "<li><a>{title}</a> ~ {band} <small>({disc})</small></li>"),
    (BOOKS, "<li><a>{title}</a> by <i>{writer}</i> <small>[{cover}]</small></li>"),
    (LOTS, "<li><a>{lot}</a><br>Current bid: <b>{bid}</b></li>"),
]


def market(shelves):
    return page("".join(f'<ul class="shelf">{each(row, goods)}</ul>' for goods, row in shelves))


@pytest.mark.parametrize("partial", [False, True])
@pytest.mark.parametrize("samples", [[], [market(SHELVES[::-1])]], ids=["alone", "sampled"])
def test_one_example_of_each_variant_serves_in_any_order(partial, samples):
    example = Example(market(SHELVES), [DISCS[0], BOOKS[0], LOTS[0]], partial=partial)
    pattern = learned(example, samples=samples)
    assert pattern.extract(market(SHELVES[::-1])) == [*LOTS, *BOOKS, *DISCS]


def test_partial_rows_that_are_built_alike_are_one_variant():
    main = each("<div class='disc'><h3>{title}</h3><i>{band}</i><b>{disc}</b></div>", DISCS)
    objects = [{"title": "Pips", "band": "Nine Ladders"}, {"title": "Low Tide", "disc": "Tape"}]
    assert learned(Example(page(main), objects, partial=True)).extract(page(main)) == DISCS
