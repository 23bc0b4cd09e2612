"""The sites in patterns/, and the shops that they harvest."""

import socket

import pytest

from desdl_scrapy.demo.shops import serve_shops
from desdl_scrapy.demo.shops.catalogue import stock_of
from desdl_scrapy.errors import InputError
from desdl_scrapy.script.sites import list_sites
from tests.demo.regenerate import sample_pages
from tests.support import ROOT

SITES = list_sites(ROOT / "patterns")


@pytest.mark.parametrize("site", SITES)
def test_every_site_gives_its_expected_records_from_its_recording(site, desdl, request):
    if site == "kite":
        request.getfixturevalue("chromium")
    done = desdl("test", site, cwd=ROOT)
    assert done.returncode == 0, done.stderr
    assert "ok, 0 records" not in done.stderr


def test_no_script_has_a_warning(desdl):
    done = desdl("check", *SITES.values(), cwd=ROOT)
    assert done.returncode == 0
    assert "warning" not in (done.stdout + done.stderr).lower()


def test_the_sample_pages_are_the_shops_own():
    with serve_shops() as origin:
        served = sample_pages(origin)
    assert served == {file: file.read_bytes() for file in served}


def test_no_recording_holds_the_password():
    files = [each for each in (ROOT / "patterns").rglob("*") if each.is_file()]
    assert files
    assert [each for each in files if b"open-sesame" in each.read_bytes()] == []


def test_a_wrong_password_fails_the_run(desdl):
    with serve_shops() as origin:
        arguments = ["-a", f"shops={origin}", "-a", "password=guess", "--db", "none"]
        done = desdl("run", "harbour", *arguments, cwd=ROOT)
    assert done.returncode == 1
    assert "403" in done.stderr


@pytest.mark.parametrize("shop", SITES)
def test_each_day_changes_some_prices_and_swaps_one_product(shop):
    for day in range(14):
        today, tomorrow = (
            {each.number: each.dollars for each in stock_of(shop, day + step)} for step in (0, 1)
        )
        both = today.keys() & tomorrow.keys()
        assert (len(today), len(tomorrow), len(both)) == (21, 21, 20)
        assert 0 < sum(today[each] != tomorrow[each] for each in both) < len(both)


def test_a_busy_port_is_named():
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        with pytest.raises(InputError, match=f"port {port} cannot be used"), serve_shops(port):
            pass
