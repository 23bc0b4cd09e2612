import pytest
from protego import Protego

from desdl_scrapy.agent import USER_AGENT
from desdl_scrapy.errors import PageError
from desdl_scrapy.web.robots import MAX_ROBOTS_BYTES, group_for, read_rules

IN_DISGUISE = "Mozilla/5.0 (compatible; PriceBot/2.1; +https://prices.test/bot)"


@pytest.mark.parametrize(
    ("agent", "group", "applies"),
    [
        (USER_AGENT, "desdl-scrapy", True),
        (USER_AGENT, "DESDL-Scrapy/0.1 # a comment", True),
        (USER_AGENT, "*", True),
        (USER_AGENT, "crawler", False),
        (USER_AGENT, "Scrapy", False),
        (USER_AGENT, "d", False),
        (IN_DISGUISE, "pricebot", True),
        (IN_DISGUISE, "bot", False),
        ("pricebot", "PriceBot", True),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_group_applies_only_if_it_names_our_product(agent, group, applies, line_end):
    rules = read_rules(200, f"\ufeff#{line_end}User-agent: {group}{line_end}Disallow: /".encode())
    assert Protego.parse(rules).can_fetch("/a", group_for(agent, rules)) is not applies


@pytest.mark.parametrize("status", [401, 403, 404, 410])
def test_a_site_without_the_file_has_no_rules(status):
    assert read_rules(status, b"User-agent: *\nDisallow: /") == ""


@pytest.mark.parametrize("status", [429, 500, 503])
def test_a_file_that_fails_is_an_error(status):
    with pytest.raises(PageError, match=f"HTTP {status}"):
        read_rules(status, b"")


def test_a_long_file_is_cut_between_two_rules():
    rules = read_rules(200, b"Disallow: /private\n" * MAX_ROBOTS_BYTES)
    assert len(rules) <= MAX_ROBOTS_BYTES
    assert set(rules.splitlines()) == {"Disallow: /private"}
