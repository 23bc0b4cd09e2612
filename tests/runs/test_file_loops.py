"""First pages that come from a file's rows."""

import pytest

from desdl_scrapy.errors import InputError
from tests.runs.harness import ORIGIN

SCRIPT = f"""<FOREACH FILE="codes.csv"><VAR NAME="Sku" JSON="code"/><VAR NAME="Note" JSON="note"/>
  <INIT SERVICE="Item" URL="{ORIGIN}/$Sku"/></FOREACH>
  <SERVICE NAME="Item"><VAR NAME="Name" PATH="//h1"/></SERVICE>"""


def run_with(harvester, text):
    (harvester.folder / "codes.csv").write_text(text)
    harvester.use(SCRIPT, lambda path: f"<h1>{path}</h1>", starts=()).run()


def test_a_column_that_is_blank_in_every_row_is_still_a_column(harvester):
    run_with(harvester, "code,note\n007,\n12,\n")
    assert harvester.table("Sku", "Name") == [("007", "/007"), ("12", "/12")]


def test_a_column_that_the_file_lacks_is_refused_before_any_request(harvester):
    with pytest.raises(InputError, match=r"codes.csv: it has no column code; .*Code"):
        run_with(harvester, "Code,note\n007,\n")
    assert harvester.requests == []
