"""The manual's reference is what the code makes of itself today."""

import re

from docs.reference import generate
from tests.support import ROOT

SOURCE = "".join(file.read_text() for file in ROOT.glob("desdl_scrapy/**/*.py"))


def test_its_pages_are_up_to_date():
    stale = [path.name for path, text in generate.pages().items() if path.read_text() != text]
    assert not stale, "run `make docs`"


def test_it_explains_every_setting_of_ours_and_no_other():
    explained = {name for meanings in generate.SETTINGS.values() for name in meanings}
    assert explained == set(re.findall(r'"(DESDL_[A-Z_]+)"', SOURCE))
