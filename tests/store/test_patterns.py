import pytest

from desdl_scrapy.errors import InputError
from desdl_scrapy.store.database import Database
from desdl_scrapy.store.history.patterns import add_version, roll_back, versions_for
from desdl_scrapy.store.history.publishing import close_run
from desdl_scrapy.store.history.runs import start_run


@pytest.fixture
def connection(database_url):
    with Database(database_url) as database, database.transaction() as connection:
        yield connection


def repair(connection, *, withhold=False):
    run = start_run(connection, "shop", {}, "")
    [taught] = versions_for(connection, "shop", "a.json", "taught", run.id)
    add_version(connection, "shop", "a.json", "mended", run.id, taught.version, "")
    close_run(connection, run, {}, withhold=withhold)


def used(connection, file, text):
    return [each.text for each in versions_for(connection, "shop", file, text, run=99)]


@pytest.mark.parametrize(
    ("file", "text", "expected"),
    [
        ("a.json", "taught", ["mended", "taught"]),
        ("a.json", "mended", ["mended", "taught"]),
        ("saved.json", "mended", ["mended", "taught"]),
        ("a.json", "edited", ["edited"]),
        ("other.json", "taught", ["taught"]),
    ],
)
def test_only_a_file_or_its_saved_repair_goes_on_with_its_line(connection, file, text, expected):
    repair(connection)
    assert used(connection, file, text) == expected


def test_the_repair_of_a_withheld_run_is_not_used_and_cannot_be_rolled_back_to(connection):
    repair(connection, withhold=True)
    assert used(connection, "a.json", "taught") == ["taught"]
    with pytest.raises(InputError, match="patterns save shop 2"):
        roll_back(connection, "shop", 2)


def test_a_version_of_a_file_that_was_edited_since_cannot_be_rolled_back_to(connection):
    repair(connection)
    used(connection, "a.json", "edited")
    with pytest.raises(InputError, match="a file that has changed since"):
        roll_back(connection, "shop", 1)
