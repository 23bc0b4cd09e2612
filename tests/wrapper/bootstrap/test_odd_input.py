"""Whatever the source and the pages hold, there is a pattern or an error of our own."""

from contextlib import suppress
from html import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from desdl_scrapy.page.page import Page
from desdl_scrapy.wrapper.bootstrap import TooLittleOverlapError, bootstrap, sample
from tests.wrapper.bootstrap.shop import extracted

NAMES = ["Copper Kettle", "Walnut Stool", "Alpine Compass", "Velvet Satchel"]
pieces = st.sampled_from(
    ["1", "0.5", "1,299.50", "$", "€", "-", " ", ", ", ":", "(", ")", "by ", "June 3, 2024", "٣",
     "http://a.example/", "é", "雾港", "²", "ß", "\u00a0", "\u200b", "Kettle", "<", "&", '"', "."]
)  # fmt: skip
texts = st.lists(pieces, max_size=4).map("".join)
atoms = texts | st.integers() | st.floats() | st.booleans() | st.none()
cells = atoms | st.lists(atoms, max_size=3) | st.dictionaries(st.just("x"), atoms)
rows = st.fixed_dictionaries({"a.b": cells, "c": cells})
objects = st.fixed_dictionaries({"a": cells | st.lists(rows, max_size=2), "d": texts})


def drawn(cell):
    if isinstance(cell, dict):
        return "".join(f"<p class={name[0]}>{drawn(each)}</p>" for name, each in cell.items())
    if isinstance(cell, list):
        return "".join(f"<div>{drawn(each)}</div>" for each in cell)
    return escape(str(cell))


@settings(max_examples=40)
@given(st.lists(objects, min_size=4, max_size=4), st.booleans())
def test_any_values_give_a_pattern_or_too_little_overlap(rest, is_listing):
    source = [{"name": name, **each} for name, each in zip(NAMES, rest, strict=True)]
    bodies = [f"<section>{drawn(each)}</section>" for each in source]
    pages = [Page(each) for each in (["".join(bodies)] if is_listing else bodies)]
    with suppress(TooLittleOverlapError):
        result = bootstrap(source, pages)
        assert all(0 <= each <= 1 for each in result.confidence.values())
        assert set(result.missing).isdisjoint(result.confidence)


@pytest.mark.parametrize(
    "body", ["", '{"a": 1}', b"\x00\xff" * 50, "<div>" * 3000 + "deep"], ids=len
)
def test_a_page_of_no_use_among_good_ones_does_no_harm(body):
    source = [{"name": name, "code": f"K-{n}0{n}"} for n, name in enumerate(NAMES)]
    pages = [Page("".join(f"<section>{drawn(each)}</section>" for each in source)), Page(body)]
    readable = [each for each in pages if each.is_readable]
    assert extracted(bootstrap(source[:3], pages), readable) == source


def test_of_many_pages_only_those_that_are_studied_are_opened():
    opened = []
    pages = sample(range(10_000), lambda number: opened.append(number) or Page(f"<p>{number}"))
    assert len(pages) == len(opened) == 60


def test_a_feed_is_a_page_too():
    source = [{"name": name, "code": f"K-{n}0{n}"} for n, name in enumerate(NAMES)]
    items = "".join(
        "<item><title>{name}</title><sku>{code}</sku></item>".format(**o) for o in source
    )
    pages = [Page(f"<feed>{items}</feed>", content_type="application/xml")]
    assert extracted(bootstrap(source[:3], pages), pages) == source
