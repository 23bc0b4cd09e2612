"""The cheaper routes through Scrapy's engine give what its own routes give."""

import pytest

from tests.support import Reply

OWN = """
import asyncio
from pydispatch import dispatcher
from scrapy import signals
from scrapy.http import HtmlResponse

def note(*words):
    with open("notes", "a") as file:
        print(*words, file=file)

class Passes:
    async def process_spider_output(self, response, result):
        async for each in result:
            yield each

class Breaks:
    async def process_spider_output(self, response, result):
        async for each in result:
            if response.url.endswith("/b"):
                raise ValueError("no")
            yield each

class Listens:
    def __init__(self):
        dispatcher.connect(self.scheduled, signals.request_scheduled)
        dispatcher.connect(self.left, signals.request_left_downloader)

    def scheduled(self, request):
        note("scheduled", request.url[-2:])

    def left(self, request):
        note("left", request.url[-2:])

class Between:
    def process_request(self, request, spider):
        note(spider.name, "User-Agent" in request.headers, "Accept-Encoding" in request.headers)
        if request.url.endswith("/b"):
            return HtmlResponse(request.url, body=b"<h1>own</h1>")

    async def process_response(self, request, response):
        await asyncio.sleep(0)
        note(response.status, request.url[-2:])
        return response
"""
FOLLOW = '<FOREACH PATH="//a | //form"><INVOKE SERVICE="Item" PATH="."/></FOREACH>'
ITEM = '<SERVICE NAME="Item"><VAR NAME="T" PATH="//h1"/></SERVICE>'
TWO_LINKS = '<a href="/a">x</a><a href="/b">x</a>'


@pytest.fixture
def crawl(project, serve):
    (project.folder / "pipelines/own.py").write_text(OWN)

    def crawl(start, *settings, status=0, **pages):
        pages = {f"/{name}": page for name, page in pages.items()}
        site = serve({"/": start, **pages, "*": lambda request: f"<h1>{request.target}</h1>"})
        project.script(site.url, FOLLOW, ITEM)
        project.run("-sROBOTSTXT_OBEY=False", *settings, status=status)
        return site

    return crawl


def own(kind, name, order=543):
    return f'-s{kind}={{"pipelines.own.{name}": {order}}}'


def notes(project):
    return (project.folder / "notes").read_text().splitlines()


@pytest.mark.parametrize(
    "settings",
    [[], [own("SPIDER_MIDDLEWARES", "Passes")], ["-sCONCURRENT_ITEMS=8"]],
    ids=["direct", "as requests", "in parallel"],
)
def test_links_are_sent_alike_by_each_route(crawl, project, settings):
    many = "".join(f'<a href="/n?{number}">x</a>' for number in range(120))
    start = f"""<a href="/a#top">x</a><a href="/a#end">x</a><a href="/é?q=a|b">x</a>{many}
        <form action="/f" method="post"><input name="q" value="é +"></form>"""

    site = crawl(f'<meta charset="utf-8">{start}', *settings)

    expected = {"/a", "/%C3%A9?q=a|b", "/f", *(f"/n?{number}" for number in range(120))}
    assert sorted(site.targets[1:]) == sorted(expected)
    assert {each["T"] for each in project.records()} == expected
    assert {each.headers["referer"] for each in site.log[1:]} == {f"{site.url}/"}
    [form] = [each for each in site.log if each.method == "POST"]
    assert form.body == b"q=%C3%A9+%2B"
    assert form.headers["content-type"] == "application/x-www-form-urlencoded"
    assert form.headers["origin"] == site.url


def test_an_extension_hears_each_link_and_each_download(crawl, project):
    crawl(TWO_LINKS, own("EXTENSIONS", "Listens"))
    heard = {"scheduled /a", "scheduled /b", "left /a", "left /b"}
    assert heard <= set(notes(project))


def test_a_users_downloader_middleware_keeps_its_place_among_the_built_in_ones(crawl, project):
    moved = Reply(status=302, headers={"Location": "/c"})
    site = crawl(TWO_LINKS, own("DOWNLOADER_MIDDLEWARES", "Between"), a=moved)

    assert site.targets == ["/", "/a", "/c"]
    assert project.records() == [{"T": "/c"}, {"T": "own"}]
    assert notes(project)[0] == "shop True False"
    assert {"200 /b", "200 /c"} <= set(notes(project))
    assert "302 /a" not in notes(project)  # the redirect was taken nearer to the site


def test_an_error_in_a_spider_middleware_fails_only_its_page(crawl, project, desdl):
    site = crawl(TWO_LINKS)
    site.pages["/a"], site.pages["/b"] = "<h1>new</h1>", "<h1>newer</h1>"

    done = desdl("run", "shop", "-sAUTOTHROTTLE_ENABLED=0", own("SPIDER_MIDDLEWARES", "Breaks"))

    assert (done.returncode, "ValueError: no" in done.stderr) == (1, True)
    assert project.records() == [{"T": "/b"}, {"T": "new"}]
