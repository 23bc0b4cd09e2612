import html
import json
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given
from hypothesis import strategies as st

from desdl_scrapy.errors import PageError
from desdl_scrapy.script.secrets import Secrets
from desdl_scrapy.script.syntax import Param


def secrets(value, hosts=()):
    param = Param("key", None, None, True, hosts, None)
    return Secrets([param], {"key": value}, ["https://shop.test/"])


SPELLINGS = [
    str,
    quote,
    quote_plus,
    lambda text: quote(quote(text, safe=""), safe=""),
    lambda text: quote(text, encoding="big5", errors="xmlcharrefreplace"),
    html.escape,
    lambda text: json.dumps(text)[1:-1],
    lambda text: repr(text.encode())[2:-1],
]


@given(st.text("aZ9 +/&%<\"'\\é許", max_size=12), st.sampled_from(SPELLINGS))
def test_a_secret_is_masked_however_it_is_spelt(middle, spell):
    secret = f"k{middle}q"
    assert secrets(secret).redact(f"({spell(secret)})") == "([secret])"


def test_records_are_masked_at_any_depth():
    record = {"rows": [{"link": "/?k=s3cret"}], "count": 3}
    assert secrets("s3cret").redact(record) == {"rows": [{"link": "/?k=[secret]"}], "count": 3}


def test_a_secret_is_masked_after_its_white_space_is_collapsed():
    assert secrets("open  sesame\tnow").redact("open sesame now") == "[secret]"


def test_a_secret_that_has_become_a_number_is_masked():
    assert secrets("4711").redact([4711, 47110, True]) == ["[secret]", 47110, True]


def test_a_secret_goes_only_to_the_first_hosts_and_those_named(parse):
    [param] = parse(
        "", '<PARAM NAME="key" SECRET="true" HOSTS="Login.test:443 bücher.test"/>'
    ).params
    guard = secrets("s3 cret", param.hosts)
    guard.check_sending("https://xn--bcher-kva.test/", "k=s3+cret")
    guard.check_sending("https://shop.test/?k=s3%20cret")
    guard.check_sending("https://login.test/", "k=s3+cret")
    guard.check_sending("https://other.test/", "k=public")
    with pytest.raises(PageError, match=r"may not be sent to other\.test"):
        guard.check_sending("https://other.test/", "k=s3+cret")
