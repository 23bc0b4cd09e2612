import json

import pytest

from desdl_scrapy.web.cookies import CookieState
from desdl_scrapy.web.session import Session

SHOP = "https://www.shop.co.uk/basket"


def session_with(*lines):
    session = Session()
    session.accept_cookies(SHOP, lines)
    return session


@pytest.mark.parametrize(
    ("line", "url", "sent"),
    [
        (b"a=\xe9", SHOP, b"a=\xe9"),
        (b"a=1; Version=1; Max-Age=soon", SHOP, b"a=1"),
        (b"a=1", "https://user:word@www.shop.co.uk/", b"a=1"),
        (b"a=1; Domain=shop.co.uk", "https://cdn.shop.co.uk/", b"a=1"),
        (b"a=1", "https://cdn.www.shop.co.uk/", None),
        (b"a=1; Domain=co.uk", SHOP, None),
        (b"a=1; Secure", "http://www.shop.co.uk/", None),
    ],
)
def test_a_cookie_is_sent_where_a_browser_would_send_it(line, url, sent):
    assert session_with(line).cookie_header(url) == sent


def test_an_entry_is_stored_by_name():
    session = session_with(b"a=1; HTTPONLY; SAMESITE=strict; Secure")
    assert [json.loads(each) for each in session.take_unstored().values()] == [
        {
            "format": 2,
            "kind": "cookie",
            "domain": "www.shop.co.uk",
            "path": "/",
            "name": "a",
            "entry": {
                "value": "1",
                "expires": None,
                "secure": True,
                "http_only": True,
                "same_site": "Strict",
            },
        }
    ]


def test_changes_and_deletions_pass_to_another_worker_once():
    ours, theirs = session_with(b"a=\xe9; SameSite=Lax", b"b=2"), Session()
    ours.apply({("storage", "https://shop.test", "local", "token"): "T"})
    theirs.receive(ours.take_unstored().values())
    ours.accept_cookies(SHOP, [b"b=; Max-Age=0"])
    theirs.receive(ours.take_unstored().values())
    assert theirs.entries() == ours.entries()
    assert theirs.cookie_header(SHOP) == b"a=\xe9"
    assert ours.take_unstored() == theirs.take_unstored() == {}


def test_entries_of_format_1_are_read_and_their_rows_are_replaced_on_a_change():
    session = Session()
    session.receive(
        [
            b'[["cookie", "www.shop.co.uk", "/", "a"], ["1", null, true, false]]',
            b'[["cookie", "www.shop.co.uk", "/", "gone"], null]',
            b'[["storage", "https://shop.test", "local", "token"], "T"]',
        ]
    )
    assert session.entries() == {
        ("cookie", "www.shop.co.uk", "/", "a"): CookieState("1", None, True, False),
        ("storage", "https://shop.test", "local", "token"): "T",
    }
    session.accept_cookies(SHOP, [b"a=2"])
    assert list(session.take_unstored()) == ['["cookie", "www.shop.co.uk", "/", "a"]']
