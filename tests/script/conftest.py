import pytest

from desdl_scrapy.script.parser import parse_script


@pytest.fixture
def parse(tmp_path):
    """Parses a script whose first service, on line 3, holds the steps, from line 4."""

    def parse(steps, more="", root=""):
        source = (
            f'<DESDL {root}>\n<INIT SERVICE="Start" URL="http://shop.test/"/>\n'
            f'<SERVICE NAME="Start">\n{steps}\n</SERVICE>\n{more}\n</DESDL>'
        )
        return parse_script(source.encode(), tmp_path / "shop.desdl")

    return parse
