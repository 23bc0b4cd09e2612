"""A script's own headers, proxies, tables and conditional requests, through a real crawl."""

from base64 import b64encode

import pytest

from tests.support import FAST, Reply, json_lines, plain

READ = '<SERVICE NAME="S"><VAR NAME="Title" PATH="//h1"/></SERVICE>'


@pytest.fixture
def harvest(desdl, tmp_path):
    def harvest(inside, *arguments, root=""):
        (tmp_path / "shop.desdl").write_text(f"<DESDL {root}>{inside}</DESDL>")
        done = desdl("run", "shop.desdl", "-O", "out.jsonl", *FAST, *arguments)
        assert done.returncode == 0, done.stderr
        return sorted(plain(json_lines((tmp_path / "out.jsonl").read_text())), key=str)

    return harvest


def moved(url):
    return Reply(status=302, headers={"Location": url})


def test_headers_and_the_login_follow_a_redirect_only_within_their_origin(serve, harvest):
    other = serve({"/": "<h1>Jug</h1>"})
    site = serve({"/": moved("/on"), "/on": moved(other.url)})
    init = f'<INIT SERVICE="S" URL="{site.url}"><HEADER NAME="X-Own" VALUE="1"/></INIT>'
    harvest(f'<HEADER NAME="X-Site" VALUE="2"/>{init}{READ}', root='USER="ann" PASSWORD="pw"')
    private = {"x-own", "x-site", "authorization"}
    assert [private & each.headers.keys() for each in site.log] == [private] * 2
    assert [private & each.headers.keys() for each in other.log] == [set()]


@pytest.mark.parametrize("browser", ["never", "always"])
def test_every_request_takes_a_proxy_that_works(serve, harvest, browser, request):
    if browser == "always":
        request.getfixturevalue("chromium")
    site, login = serve({}), "Basic " + b64encode(b"ann:p@ss").decode()

    def relay(request):
        if request.headers.get("proxy-authorization") != login:
            return Reply(status=407, headers={"Proxy-Authenticate": 'Basic realm="a"'})
        return "" if request.target.endswith(".js") else "<h1>Jug</h1><script src=/a.js></script>"

    good = serve({"*": relay})
    address = good.url.replace("//", "//ann:p%40ss@")
    proxies = address if browser == "always" else f"{serve({'*': Reply(status=407)}).url} {address}"
    init = f'<INIT SERVICE="S" URL="{site.url}/"/>'
    assert harvest(init + READ, root=f'PROXY="{proxies}" BROWSER="{browser}"') == [{"Title": "Jug"}]
    assert site.log == []
    assert (f"{site.url}/a.js" in good.targets) == (browser == "always")


def test_a_stored_table_gives_the_first_pages(serve, harvest):
    site = serve({"*": lambda request: f"<h1>{request.target}</h1>"})
    init = f'<INIT SERVICE="S" URL="{site.url}/$n"/>'
    harvest(f'<FOREACH NAME="n" RANGE="1..2">{init}</FOREACH>{READ}', root='NAME="codes"')
    loop = f'<FOREACH TABLE="codes"><VAR NAME="n" JSON="Title"/>{init}</FOREACH>'
    assert harvest(loop + READ) == [{"n": "/1", "Title": "/%2F1"}, {"n": "/2", "Title": "/%2F2"}]


def test_a_validator_is_sent_to_its_own_address_alone_and_not_under_full(serve, harvest):
    def page(title):
        def answer(request):
            is_same = request.headers.get("if-none-match") == '"1"'
            return Reply(status=304) if is_same else Reply(title, headers={"ETag": '"1"'})

        return answer

    site = serve({"/": page("<h1>Jug</h1>"), "/new": page("<h1>Cup</h1>")})
    script = f'<INIT SERVICE="S" URL="{site.url}/"/>{READ}'
    assert harvest(script) == harvest(script) == harvest(script, "--full") == [{"Title": "Jug"}]
    assert ["if-none-match" in each.headers for each in site.log] == [False, True, False]
    site.pages["/"] = moved("/new")
    assert harvest(script, "-s", "DESDL_HEALTH_CHECK=False") == [{"Title": "Cup"}]
