import json
import shutil

import pytest

from tests.docs.shop import MONDAY, TUESDAY, Shop
from tests.support import run_program

SCRIPT = """<DESDL KEY="Sku">
  <SETTING NAME="AUTOTHROTTLE_ENABLED" VALUE="False"/>
  <PARAM NAME="category" DEFAULT="kitchen"/>
  <INIT SERVICE="List" URL="https://shop.example/$category"/>
  <SERVICE NAME="List">
    <FOREACH PATH="//table//a"><INVOKE SERVICE="Product" PATH="."/></FOREACH>
    <INVOKE SERVICE="List" PATH="//a['next']"/>
  </SERVICE>
  <SERVICE NAME="Product">
    <VAR NAME="Sku" CSS=".sku"/>
    <VAR NAME="Title" CSS="h1"/>
    <VAR NAME="Price" CSS=".price" TYPE="price"/>
    <VAR NAME="Colours" CSS=".colour" LIST="true"/>
  </SERVICE>
</DESDL>"""
BOOKS = [("The Firm", "Hardcover"), ("The Firm", "Paperback"), ("The Client", "Audio")]
INFO = [{"Title": title, "Authors": ["John Grisham"], "BookType": kind} for title, kind in BOOKS]
FILES = {
    "patterns/shop/site.desdl": SCRIPT,
    "ProductList.jsonl": json.dumps({"Store": "Books", "Info": INFO}),
    "monday.jsonl": '{"Isbn": "1", "Price": 5}',
    "tuesday.jsonl": '{"Isbn": "1", "Price": 4}',
    "north.jsonl": '{"name": "Norvik K200 kettle", "price": "US$30"}',
    "south.csv": "name,price\nKettle Norvik K-200,€25\n",
}


@pytest.fixture(scope="session")
def _server():
    with Shop() as server:
        yield server


@pytest.fixture
def shop(_server):
    """The shop on Monday."""
    _server.sell(MONDAY)
    return _server


@pytest.fixture(scope="session")
def _two_runs(_server, tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    for name, text in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(_server.localise(text))
    for products in (MONDAY, TUESDAY):
        _server.sell(products)
        done = run_program("desdl", "run", "shop", cwd=folder)
        assert done.returncode == 0, done.stderr
    return folder


@pytest.fixture
def harvested(_two_runs, shop, tmp_path, monkeypatch):
    """Works in a folder with the files that the examples name, after Tuesday's run of the shop."""
    shutil.copytree(_two_runs, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("DESDL_DB", raising=False)
    shop.sell(TUESDAY)
