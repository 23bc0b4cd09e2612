import pytest

from desdl_scrapy.store.database import Database


@pytest.fixture
def db(database_url):
    """An empty, open database of each kind."""
    with Database(database_url) as database:
        yield database
