"""Invented pages with faults reported against other tools, and the paper's Figures 2 and 4."""

from pathlib import Path

import pytest

from desdl_scrapy.page.page import Page
from desdl_scrapy.wrapper.examples import Examples
from desdl_scrapy.wrapper.learn import learn
from tests.support import json_lines

CASES = sorted((Path(__file__).parent / "reported").iterdir())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_every_page_comes_back_exactly(case):
    learned = learn(Examples.load(case / "examples.json"))
    assert not learned.faults
    for truth in json_lines((case / "truth.jsonl").read_text(encoding="utf-8")):
        assert learned.pattern.extract(Page.read(case / truth["page"])) == truth["objects"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_a_sample_page_does_no_harm(case):
    truths = json_lines((case / "truth.jsonl").read_text(encoding="utf-8"))
    pages = [Page.read(case / truth["page"]) for truth in truths]
    for sample in pages:
        pattern = learn(Examples.load(case / "examples.json"), [sample]).pattern
        assert list(map(pattern.extract, pages)) == [truth["objects"] for truth in truths]
