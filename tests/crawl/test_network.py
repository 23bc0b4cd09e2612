"""What a crawl sends, how it paces itself, and which responses it believes.

These also hold each use of Scrapy's private parts for the downloader, in `crawl/internals.py`.
"""

import gzip
import signal
import subprocess
import time
from itertools import count, pairwise

import pytest
from scrapy.exceptions import DownloadFailedError, IgnoreRequest

from desdl_scrapy.crawl.middlewares.pace import retry_after
from desdl_scrapy.crawl.responses import describe_error, is_forbidden_by_robots
from desdl_scrapy.errors import InputError
from desdl_scrapy.script.settings import check_setting
from tests.support import BIN, FAST, Reply, environment, wait_until

TITLE = '<VAR NAME="Title" PATH="//h1"/>'
EACH_LINK = '<FOREACH PATH="//a"><INVOKE SERVICE="Item" PATH="."/></FOREACH>'
ITEM = f'<SERVICE NAME="Item">{TITLE}</SERVICE>'
JUG = "<h1>Jug</h1>"
GZIP = {"Content-Encoding": "gzip"}
LOGIN = "Basic YW5uOnBAc3M="  # ann:p@ss


def links(*targets):
    return "".join(f'<a href="{each}">x</a>' for each in targets)


def first_then(first, then):
    turns = count()
    return lambda request: then if next(turns) else first


def gaps(site):
    return [later.time - earlier.time for earlier, later in pairwise(site.log)]


def settings(**values):
    return [f"-s{name}={value}" for name, value in values.items()]


@pytest.fixture
def crawl(project, serve):
    """Runs a script that reads the title behind each link of `/`. Gives the site, and the log."""

    def run(pages, *arguments, status=0, **options):
        site = serve(pages)
        project.script(site.url, EACH_LINK, ITEM)
        return site, project.run(*arguments, status=status, **options)

    return run


def test_retry_after_pauses_the_requests_that_already_wait_for_the_host(crawl, project):
    busy = first_then(Reply("", 429, {"Retry-After": "2"}), JUG)
    one_by_one = settings(CONCURRENT_REQUESTS_PER_DOMAIN=1)
    site, _ = crawl({"/": links(*range(5)), "*": busy}, *one_by_one)
    assert gaps(site)[1] >= 2
    assert len(project.records()) == 5


def test_after_a_pause_over_the_limit_the_host_is_asked_for_nothing_more(crawl):
    pages = {"/": links(*range(30)), "*": Reply("", 503, {"Retry-After": "86400"})}
    site, said = crawl(pages, *settings(CONCURRENT_REQUESTS_PER_DOMAIN=1), status=1)
    assert len(site.log) == 2
    assert "HTTP 503, and it asks for a pause of 86400 s" in said


def test_ctrl_c_does_not_wait_for_the_end_of_a_pause(project, serve):
    site = serve({"/": links(*range(5)), "*": Reply("", 429, {"Retry-After": "250"})})
    project.script(site.url, EACH_LINK, ITEM)
    command = [BIN / "desdl", "run", "shop", *FAST, *settings(CONCURRENT_REQUESTS_PER_DOMAIN=1)]
    options = {"cwd": project.folder, "env": environment(), "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **options) as run:
        try:
            wait_until(lambda: len(site.log) == 2)
            run.send_signal(signal.SIGINT)
            said = run.communicate(timeout=60)[1]
        finally:
            run.kill()
    assert (len(site.log), "failed" in said, "--resume" in said) == (2, False, True), said


@pytest.mark.parametrize(
    "form", ["%a, %d %b %Y %H:%M:%S GMT", "%A, %d-%b-%y %H:%M:%S GMT", "%a %b %d %H:%M:%S %Y"]
)
def test_retry_after_reads_each_form_of_date_in_gmt(monkeypatch, form):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "JST-9")
        time.tzset()
        seconds = retry_after(time.strftime(form, time.gmtime(time.time() + 600)))
    time.tzset()
    assert 500 < seconds <= 600


def test_crawl_delay_is_kept_whatever_autothrottle_finds(crawl):
    robots = "User-agent: crawler\nDisallow: /\n\nUser-agent: *\nCrawl-delay: 0.6"
    throttled = settings(AUTOTHROTTLE_ENABLED=True, AUTOTHROTTLE_START_DELAY=0)
    site, _ = crawl({"/robots.txt": robots, "/": links(*range(3)), "*": JUG}, *throttled)
    assert len(site.log) == 4
    assert sum(gaps(site)) > 1.5


@pytest.mark.parametrize(
    ("robots", "cause"),
    [
        (Reply("", 503), "HTTP 503 Service Unavailable (for robots.txt"),
        (Reply("User", 200, {"Content-Length": 99, "Connection": "close"}), "(for robots.txt"),
        ("User-agent: *\nCrawl-delay: 86400", "its robots.txt asks for 86400 s between pages"),
    ],
)
def test_nothing_is_fetched_while_robots_txt_fails_or_asks_too_much(crawl, robots, cause):
    site, said = crawl({"/robots.txt": robots, "/": JUG}, status=1)
    assert (site.log, cause in said) == ([], True), said


def test_a_robots_txt_that_redirects_without_end_is_as_none(crawl):
    looping = Reply("", 302, {"Location": "/robots.txt"})
    assert crawl({"/robots.txt": looping, "/": links(1), "*": JUG})[0].targets == ["/", "/1"]


def test_download_delay_outranks_autothrottles_ceiling(crawl):
    slow = settings(DOWNLOAD_DELAY=0.6, DOWNLOAD_DELAY_JITTER=0, AUTOTHROTTLE_MAX_DELAY=0.01)
    site, _ = crawl({"/": links(*range(3)), "*": JUG}, *slow, "-sAUTOTHROTTLE_ENABLED=True")
    assert sum(gaps(site)) > 1.5


def test_odd_headers_are_borne_as_in_a_browser_but_their_total_is_limited(crawl, project):
    pages = {
        "/spaced": Reply(gzip.compress(JUG.encode()), 200, {"X Served By": "2"} | GZIP),
        "/long": Reply(JUG, 200, {"Policy": "x" * 200_000}),
        "/refresh": Reply("", 200, {"Refresh": "0; url=/long"}),
        "/many": Reply(JUG, 200, {f"X-{number}": "x" * 1000 for number in range(300)}),
        "/longest": Reply(JUG, 200, {"Policy": "x" * 300_000}),
    }
    site, said = crawl({"/": links(*pages), **pages}, status=1)
    assert project.records() == [{"Title": "Jug"}] * 3
    assert "its headers are over the limit of 256 KB" in said
    assert (site.targets.count("/many"), site.targets.count("/longest")) == (1, 1)


def test_a_cut_or_empty_body_is_asked_for_again_and_a_cut_one_is_never_read(crawl, project):
    whole = gzip.compress(b"<h1>Half</h1>" + bytes(range(256)) * 9)
    damaged = {
        "stream": Reply(whole[:-20], 200, GZIP),
        "body": Reply("<h1>Half</h1>", 200, {"Content-Length": 99, "Connection": "close"}),
        "empty": Reply(""),
    }
    pages = {f"/{name}": reply for name, reply in damaged.items()}
    pages |= {f"/{name}-once": first_then(reply, JUG) for name, reply in damaged.items()}
    unjudged = settings(DESDL_HEALTH_CHECK=False)  # or the empty page would be read again
    site, said = crawl({"/": links(*pages), **pages}, *unjudged, status=1)
    assert [site.targets.count(path) for path in pages] == [3, 3, 3, 2, 2, 2]
    assert [each["Title"] for each in project.records() if each] == ["Jug"] * 3
    assert "its compressed body is cut short or damaged" in said
    assert "the connection broke before it had all arrived" in said


def test_a_post_with_an_empty_answer_is_not_made_again(project, serve):
    site = serve({"/": "<form method=post action=/buy></form>", "/buy": ""})
    project.script(site.url, '<EMIT/><INVOKE SERVICE="Item" PATH="//form"/>', ITEM)
    project.desdl("run", "shop", *FAST)
    assert site.targets == ["/", "/buy"]


def test_a_login_in_the_first_address_goes_to_its_origin_and_no_other(project, serve):
    other = serve({"*": JUG})
    site = serve({"/away": Reply("", 302, {"Location": f"{other.url}/moved"}), "*": JUG})
    site.pages["/"] = links("/relative", f"{site.url}/absolute", "/away", other.url)
    secret = '<PARAM NAME="password" SECRET="true"/>'
    project.script(site.url.replace("//", "//ann:$password@"), EACH_LINK, secret + ITEM)
    project.run("-a", "password=p@ss")
    host = site.url.removeprefix("http://")
    sent = [(each.headers["host"], each.headers.get("authorization")) for each in site.log]
    assert sent == [(host, LOGIN)] * 4
    assert [each.headers.get("authorization") for each in other.log] == [None, None]
    assert not any("ss@" in str(each.headers) for each in site.log + other.log)
    assert "ss@" not in str(project.stored())


def test_a_redirect_to_a_host_that_needs_no_proxy_leaves_the_proxy_and_its_login(project, serve):
    direct = serve({"*": JUG})
    first = direct.url.replace("127.0.0.1", "localhost")
    proxy = serve({f"{first}/": Reply("", 302, {"Location": direct.url})})
    project.script(f"{first}/", TITLE)
    login = proxy.url.replace("//", "//ann:p%40ss@")
    project.run(env={"http_proxy": login, "no_proxy": "127.0.0.1"})
    assert proxy.log[-1].headers["proxy-authorization"] == LOGIN
    assert [each.headers.get("proxy-authorization") for each in direct.log] == [None]


def test_no_referer_is_sent_when_it_is_turned_off(crawl):
    site, _ = crawl({"/": links(1), "*": JUG}, *settings(REFERER_ENABLED=False))
    assert [each.headers.get("referer") for each in site.log] == [None, None]


def test_cookies_that_a_users_code_gives_a_request_are_sent_with_the_sessions(crawl, project):
    (project.folder / "pipelines/own.py").write_text(
        "class Adds:\n"
        "    def process_request(self, request):\n"
        "        request.cookies = {\n"
        "            '/1': {'size': 9},\n"
        "            '/2': [{'name': 'size', 'value': b'L'}, \n"
        "                   {'name': 'far', 'value': '1', 'domain': 'other.test'}],\n"
        "            '/3': {'size': '1; admin=1'},\n"
        "        }.get(request.url[-2:], {})\n"
    )
    pages = {"/": Reply(links(1, 2, 3), headers={"Set-Cookie": "seen=1"}), "*": JUG}
    site, said = crawl(pages, '-sDOWNLOADER_MIDDLEWARES={"pipelines.own.Adds": 543}', status=1)
    sent = {each.target: each.headers.get("cookie") for each in site.log}
    assert sent == {"/": None, "/1": "seen=1; size=9", "/2": "seen=1; size=L"}
    assert "the cookie 'size' has a semicolon or a line break in it" in said


@pytest.mark.parametrize("value", ['{"X-Key": "$token"}', '{"X-Key": "a${token}"}'])
def test_a_variable_in_a_setting_is_refused(value):
    with pytest.raises(InputError, match=r"is not expanded in a SETTING; .* with -s"):
        check_setting("DEFAULT_REQUEST_HEADERS", value)
    check_setting("DEFAULT_REQUEST_HEADERS", '{"X-Price": "$5"}')


def test_a_failures_kind_does_not_depend_on_its_message():
    words = "https://shop.test/gift-certificate/Timeout/robots.txt"
    assert describe_error(DownloadFailedError(words)) == f"DownloadFailedError: {words}"
    assert not is_forbidden_by_robots(IgnoreRequest(words))


def test_a_slow_host_does_not_hold_up_the_hosts_behind_it(project, serve):
    quick = serve({"*": JUG})
    slow = serve({"*": lambda request: wait_until(lambda: len(quick.log) == 60, 20) and JUG})
    hosts = slow.url, quick.url.replace("127.0.0.1", "localhost")
    start = serve({"/": links(*(f"{host}/{n}" for host in hosts for n in range(60)))})
    project.script(start.url, EACH_LINK, ITEM)

    assert "120 records" in project.run()
    assert len(slow.log) == 60  # none has failed to wait for the last of the quick host's


@pytest.mark.parametrize("as_class", [False, True])
def test_turning_off_scrapys_middleware_turns_off_ours_that_replaces_it(crawl, project, as_class):
    names = "robotstxt.RobotsTxtMiddleware", "httpcompression.HttpCompressionMiddleware"
    keys = [f"'scrapy.downloadermiddlewares.{name}'" for name in names]
    keys = [f"load_object({key})" for key in keys] if as_class else keys
    with (project.folder / "pipelines/settings.py").open("a") as file:
        file.write("from scrapy.utils.misc import load_object\n")
        file.write(f"DOWNLOADER_MIDDLEWARES = dict.fromkeys([{', '.join(keys)}])\n")

    site, _ = crawl({"/robots.txt": "User-agent: *\nDisallow: /", "/": links("/a"), "/a": JUG})

    assert project.records() == [{"Title": "Jug"}]
    assert not any("accept-encoding" in each.headers for each in site.log)
