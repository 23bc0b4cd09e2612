import asyncio
import re
import select
import shutil
import socket

import pytest

from desdl_scrapy.errors import PageError
from desdl_scrapy.web.guard import PrivateAddresses
from tests.support import Reply, require

# A mock resolver: nothing here is ever connected to.
ADDRESSES = {"shop.test": "8.8.8.8", "cdn.test": "8.8.4.4", "inside.test": "10.0.0.5"}


MOCK_RESOLVER = """
from scrapy.resolver import CachingThreadedResolver
from twisted.internet import defer

class Mock(CachingThreadedResolver):
    def getHostByName(self, name, timeout=()):
        return defer.succeed("8.8.8.8" if name == "shop.test" else "127.0.0.1")
"""
WITH_MOCK_RESOLVER = ("-s", "TWISTED_DNS_RESOLVER=pipelines.resolver.Mock")
# Answers for the "public" site itself, so that its address is never connected to.
STAND_IN = """
from scrapy.http import HtmlResponse

class StandIn:
    def process_request(self, request):
        if "//shop.test/" in request.url:
            return HtmlResponse(request.url, body=b"<h1>Shop</h1>")
"""


def check(first_urls, url, allowed=False):
    async def resolve(host):
        return ADDRESSES.get(host)

    asyncio.run(PrivateAddresses(first_urls, resolve, allowed=allowed).check(url))
    return "allowed"


@pytest.mark.parametrize(
    "host", ["inside.test", "127.0.0.1:81", "[::1]", "[::ffff:10.0.0.5]", "192.168.1.1", "0.0.0.0"]
)
def test_a_public_crawl_stays_off_private_addresses_unless_told(host):
    with pytest.raises(PageError, match="is a private address"):
        check(["https://shop.test/"], f"http://{host}/")
    assert check(["https://shop.test/"], f"http://{host}/", allowed=True) == "allowed"


def test_public_hosts_and_private_crawls_are_free():
    assert check(["https://shop.test/"], "https://cdn.test/") == "allowed"
    assert check(["http://inside.test/"], "http://10.0.0.6/") == "allowed"


def test_one_private_first_page_opens_only_its_own_host():
    first_urls = ["https://shop.test/", "http://inside.test/"]
    assert check(first_urls, "http://inside.test/more") == "allowed"
    with pytest.raises(PageError):
        check(first_urls, "http://10.0.0.6/")


def test_a_link_or_redirect_of_a_public_site_does_not_reach_loopback(project, serve):
    inside = serve({"*": "<h1>Inside</h1>"})
    # The "public" site is only a name that this loopback proxy answers for.
    proxy = serve(
        {
            "http://shop.test/": f'<a href="{inside.url}/a">x</a><a href="/hop">x</a>',
            "http://shop.test/hop": Reply("", 302, {"Location": f"{inside.url}/b"}),
        }
    )
    (project.folder / "pipelines/resolver.py").write_text(MOCK_RESOLVER)
    steps = '<FOREACH PATH="//a"><INVOKE SERVICE="Start" PATH="."/></FOREACH><EMIT/>'
    project.script("http://shop.test/", steps)
    said = project.run(*WITH_MOCK_RESOLVER, env={"http_proxy": proxy.url}, status=1)
    assert re.search(r"127.0.0.1 is a private address.*\(and 1 more", said)
    assert inside.log == []


def test_a_name_is_connected_to_at_the_address_that_was_checked():
    answers = iter(["8.8.4.4", "8.8.8.8", "10.0.0.5", "8.8.8.8"])

    async def resolve(host):
        return next(answers)

    addresses = PrivateAddresses(["https://shop.test/"], resolve, allowed=False)
    assert [asyncio.run(addresses.address_of("cdn.test")) for _ in "ab"] == ["8.8.4.4", "8.8.8.8"]
    with pytest.raises(PageError, match=r"cdn\.test is a private address"):
        asyncio.run(addresses.address_of("cdn.test"))


@pytest.mark.parametrize(
    ("program", "allowed", "reached"),
    [
        ("chromium", False, []),
        ("chromium-headless-shell", False, []),
        ("chromium-headless-shell", True, ["/moved", "/socket"]),
    ],
)
def test_a_browser_reaches_loopback_by_a_redirect_or_a_socket_only_if_told(
    project, serve, program, allowed, reached
):
    inside = serve({"*": "<h1>Inside</h1>"})
    host = f"localhost:{inside.server_port}"
    with socket.socket(type=socket.SOCK_DGRAM) as datagrams:
        datagrams.bind(("127.0.0.1", 0))
        page = f"""<script src="/hop"></script><script>
            const peer = new RTCPeerConnection(
                {{iceServers: [{{urls: "stun:127.0.0.1:{datagrams.getsockname()[1]}"}}]}});
            peer.createDataChannel("x");
            peer.setLocalDescription();
            new WebSocket("ws://{host}/socket").onclose = () => document.body.innerHTML = "<h1>x";
        </script><body>"""
        site = serve({"/": page, "/hop": Reply("", 302, {"Location": f"http://{host}/moved"})})
        (project.folder / "pipelines/resolver.py").write_text(MOCK_RESOLVER + STAND_IN)
        # Beside a public first page, a private one opens only its own host.
        shown = f"""<INIT SERVICE="Shown" URL="{site.url}/"/>
            <SERVICE NAME="Shown" BROWSER="always" WAIT="//h1"><EMIT/></SERVICE>"""
        project.script("http://shop.test/", "<EMIT/>", shown)
        said = project.run(
            *WITH_MOCK_RESOLVER,
            *("-s", 'DOWNLOADER_MIDDLEWARES={"pipelines.resolver.StandIn": 60}'),
            *("-s", f"DESDL_ALLOW_PRIVATE_ADDRESSES={allowed}"),
            *("-s", f"DESDL_CHROMIUM={require(shutil.which(program), program)}"),
        )
        assert select.select([datagrams], [], [], 0)[0] == []
    assert inside.targets == reached
    assert ("localhost is a private address" in said) is not allowed


def test_no_form_redirect_or_referer_carries_a_secret_to_another_host(project, serve):
    other = serve({"*": "<h1>Other</h1>"})
    elsewhere = other.url.replace("127.0.0.1", "localhost")
    form = '<form method=post action="{}"><input name=key></form>'.format
    site = serve(
        {
            "/": form(f"{elsewhere}/form") + form("/hop") + f'<a href="{elsewhere}/link">x</a>',
            "/hop": Reply("", 307, {"Location": f"{elsewhere}/moved"}),
        }
    )
    steps = """<FOREACH PATH="//form"><FORMPARAM NAME="key" VALUE="$key"/>
        <INVOKE SERVICE="Item" PATH="."/></FOREACH><INVOKE SERVICE="Item" PATH="//a"/>"""
    item = '<SERVICE NAME="Item"><VAR NAME="Title" PATH="//h1"/></SERVICE>'
    project.script(f"{site.url}/?k=$key", steps, f'<PARAM NAME="key" SECRET="true"/>{item}')
    said = project.run("-a", "key=hush hush", "-s", "LOG_LEVEL=DEBUG", "--trace", status=1)
    assert re.search(r"the secret key may not be sent to localhost.*\(and 1 more", said)
    assert "hush" not in said
    assert [(each.target, each.headers.get("referer")) for each in other.log] == [("/link", None)]
