import pytest
from click.testing import CliRunner
from rich.console import Console

from desdl_scrapy.cli import main
from desdl_scrapy.cli.prices import draw_products
from desdl_scrapy.prices.comparison import OfferComparison
from desdl_scrapy.store.database import Database
from desdl_scrapy.store.history.loading import store_objects
from tests.support import json_lines

HOSTILE = "[red]Brinmore\x1b[2J KT-200"


@pytest.fixture
def database(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("DESDL_DB", raising=False)
    days = [
        ("north", HOSTILE, "US$35"),
        ("north", HOSTILE, "US$30"),
        ("east", "BRINMORE 電水壺 KT200", "NT$800"),
    ]
    with Database("harvest.db") as database:
        for shop, name, price in days:
            offer = {"name": name, "price": price, "url": f"https://{shop}.example/"}
            store_objects(database, [offer], "offers", site=shop, key=["url"])
        yield database


def compare(*arguments):
    return CliRunner().invoke(main, ["compare", *arguments], catch_exceptions=False)


def test_a_pipe_gets_a_product_a_line_with_rates_from_the_project_and_the_flag(
    database, desdl, tmp_path
):
    (tmp_path / "scrapy.cfg").write_text("[settings]\ndefault = mine\n")
    (tmp_path / "mine.py").write_text("DESDL_RATES = {'USD': 1, 'TWD': 1}")
    (product,) = json_lines(desdl("compare", "--rate", "twd=0.031", "--history").stdout)
    east, north = product["offers"]
    assert east.pop("_offer").startswith("east:")
    assert [(each["amount"], each["until"]) for each in east.pop("history")] == [(800, None)]
    assert east == {
        "shop": "east",
        "name": "BRINMORE 電水壺 KT200",
        "amount": 800,
        "currency": "TWD",
        "worth": 24.8,
        "cheapest": True,
        "link": "https://east.example/",
    }
    assert [each["amount"] for each in north["history"]] == [35, 30]


def test_it_says_which_currencies_it_could_not_compare(database):
    assert "Prices in 'TWD' are ranked apart" in compare("--rate", "USD=1").stderr


def test_a_decision_is_shared_with_desdl_match(database):
    (product,) = json_lines(compare().stdout)
    keys = [each["_offer"] for each in product["offers"]]
    assert len(json_lines(compare("--not-same", *keys).stdout)) == 2
    matching = ["match", "offers", "--on", "name"]
    assert CliRunner().invoke(main, matching).stdout == ""
    assert len(json_lines(compare("--forget", *keys).stdout)) == 1
    CliRunner().invoke(main, [*matching, "--not-same", *keys])
    assert len(json_lines(compare().stdout)) == 2
    CliRunner().invoke(main, [*matching, "--forget", *keys])
    assert len(json_lines(compare().stdout)) == 1


def test_every_table_with_names_and_prices_is_read_and_named(database):
    store_objects(database, [{"title": "Brinmore KT-200", "price": "US$28"}], "west", site="west")
    store_objects(database, [{"title": "Boils well"}], "reviews")
    done = compare()
    assert [len(each["offers"]) for each in json_lines(done.stdout)] == [3]
    assert "Tables: offers, west." in done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["ofers"], "did you mean offers?"),
        (["--rate", "0.031"], "the rate of 0.031 is '', not a number above 0"),
        (["--price", "cost"], "there is no top-level column cost"),
        (["--same", "a", "b"], "no offer has the key 'a'"),
        (["--db", "nothing.db"], "no harvest is stored here"),
    ],
)
def test_bad_input_is_named(database, arguments, message):
    done = compare(*arguments)
    assert (done.exit_code, done.stdout) == (2, "")
    assert message in done.stderr


def test_a_terminal_gets_the_cheapest_starred_and_names_as_text(database):
    comparison = OfferComparison(database, rates={"USD": 1, "TWD": 0.031})
    console = Console(width=120, color_system=None)
    with console.capture() as drawn:
        console.print(draw_products(comparison.products, comparison.history(comparison.products)))
    east, north, earlier = (
        [cell.strip() for cell in line.split("│")[1:-1]] for line in drawn.get().split("\n")[3:6]
    )
    assert east == ["east", "BRINMORE 電水壺 KT200", "* 800.00 TWD", "24.80"]
    assert north == ["north", r"[red]Brinmore\x1b[2J KT-200", "30.00 USD", "30.00"]
    assert (earlier[1][:8], earlier[2]) == ("until 20", "35.00 USD")
