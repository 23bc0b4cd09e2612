import pytest

from desdl_scrapy.tables.repository import read_repository
from tests.support import plain

SCRIPT = """<DESDL NAME="shop"><INIT SERVICE="List" URL="{}"/>
<SERVICE NAME="List"><FOREACH PATH="//li">
  <VAR NAME="Price" PATH="b" TYPE="price"/><VAR NAME="Colours" PATH="i" LIST="true"/>
</FOREACH></SERVICE></DESDL>"""


@pytest.mark.parametrize("suffix", ["parquet", "xlsx"])
def test_a_feed_with_types_is_written_whole_and_never_added_to(desdl, serve, tmp_path, suffix):
    site = serve({"/": "<li><b>$14<sup>95</sup></b><i>red</i><i>=blue</i>"})
    (tmp_path / "shop.desdl").write_text(SCRIPT.format(site.url))
    feed = tmp_path / f"shop.{suffix}"
    assert desdl("run", "shop.desdl", "--db", "none", "-o", feed.name).returncode == 0
    again = desdl("run", "shop.desdl", "--db", "none", "-o", feed.name)
    assert again.returncode == 2
    assert "replace it with -O" in again.stderr
    assert plain(list(read_repository(feed))) == [{"Price": 14.95, "Colours": ["red", "=blue"]}]
