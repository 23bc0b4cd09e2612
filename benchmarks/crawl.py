"""A script's crawl, with storage, crash safety and health on, beside hand-written crawlers.

All read three fields from each of the same pages on loopback, and write JSON Lines. The figure
is the other's CPU time over ours, for the whole process. Crawlee needs the extra `peers`.
"""

import argparse
import resource
import statistics
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from tests.support import FAST, Received, Site, json_lines, plain, run_program

LINKS_PER_LIST = 50
COLUMNS = {"Title": "//h2", "Author": "//h3/a", "Isbn": "//li[strong = 'ISBN-13']"}
SCRIPT = """<DESDL>
  <INIT SERVICE="List" URL="{url}/list?0"/>
  <SERVICE NAME="List">
    <FOREACH PATH="//p/a"><INVOKE SERVICE="Book" PATH="."/></FOREACH>
    <INVOKE SERVICE="List" PATH="//nav/a"/>
  </SERVICE>
  <SERVICE NAME="Book">{variables}</SERVICE>
</DESDL>"""
SPIDER = """from scrapy import Spider

class Books(Spider):
    name = "books"
    start_urls = ["{url}/list?0"]

    def parse(self, response):
        yield from response.follow_all(css="p > a", callback=self.parse_book)
        yield from response.follow_all(css="nav > a")

    def parse_book(self, response):
        texts = {{name: response.xpath(path).xpath("string()") for name, path in {columns}.items()}}
        yield {{name: " ".join(text.get("").split()) or None for name, text in texts.items()}}
"""
CRAWLEE = """import asyncio, json
from crawlee import ConcurrencySettings
from crawlee.crawlers import ParselCrawler
from crawlee.storage_clients import MemoryStorageClient

async def main(out):
    limits = ConcurrencySettings(min_concurrency=16, desired_concurrency=16, max_concurrency=16)
    crawler = ParselCrawler(
        storage_client=MemoryStorageClient(), concurrency_settings=limits, configure_logging=False
    )

    @crawler.router.default_handler
    async def listing(context):
        await context.enqueue_links(selector="p > a", label="book")
        await context.enqueue_links(selector="nav > a")

    @crawler.router.handler("book")
    async def book(context):
        page = context.selector
        texts = {{name: page.xpath(path).xpath("string()") for name, path in {columns}.items()}}
        record = {{name: " ".join(text.get("").split()) or None for name, text in texts.items()}}
        print(json.dumps(record), file=out)

    await crawler.run(["{url}/list?0"])

with open("out.jsonl", "w") as out:
    asyncio.run(main(out))
"""
SHARED = [*FAST, "-sCONCURRENT_REQUESTS_PER_DOMAIN=16", "-sLOG_LEVEL=WARNING", "-Oout.jsonl"]
PLAIN = ["-sTELNETCONSOLE_ENABLED=0", "-sREMOTE_CONTROL_ENABLED=0"]
TUNED = [*PLAIN, "-sCONCURRENT_ITEMS=1", "-sASYNCIO_EVENT_LOOP=uvloop.Loop"]
OURS = ["desdl", "run", "books.desdl", *SHARED]
PEERS = {
    "A Scrapy spider": ["scrapy", "runspider", "books.py", *PLAIN, *SHARED],
    "A tuned Scrapy spider": ["scrapy", "runspider", "books.py", *TUNED, *SHARED],
    **({"Crawlee": ["python", "crawler.py"]} if find_spec("crawlee") else {}),
}


def shop(books: list[bytes], size: int) -> Site:
    def listing(request: Received) -> str:
        start = int(request.target.partition("?")[2])
        end = min(start + LINKS_PER_LIST, size)
        links = "".join(f'<p><a href="/book?{number}">Book</a>' for number in range(start, end))
        return links + (f'<nav><a href="/list?{end}">Next</a></nav>' if end < size else "")

    def book(request: Received) -> bytes:
        return books[int(request.target.partition("?")[2]) % len(books)]

    return Site({"/list": listing, "/book": book})


def measure(url: str, *command: str) -> tuple[float, list[str]]:
    with tempfile.TemporaryDirectory() as folder:
        variables = "".join(f'<VAR NAME="{name}" PATH="{path}"/>' for name, path in COLUMNS.items())
        Path(folder, "books.desdl").write_text(SCRIPT.format(url=url, variables=variables))
        Path(folder, "books.py").write_text(SPIDER.format(url=url, columns=COLUMNS))
        Path(folder, "crawler.py").write_text(CRAWLEE.format(url=url, columns=COLUMNS))
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        run_program(*command, cwd=folder, timeout=1800).check_returncode()
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        records = plain(json_lines(Path(folder, "out.jsonl").read_text()))
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return seconds, sorted(map(str, records))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, default=Path("../shared/corpus"))
    parser.add_argument("--pages", type=int, default=3000)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    books = [page.read_bytes() for page in sorted(options.corpus.glob("bulk/*/pages/*"))]
    if not books:
        print(f"Skipped: there are no pages in {options.corpus}/bulk")
        return
    ratios: dict[str, list[float]] = {name: [] for name in PEERS}
    with shop(books, options.pages) as site:
        for _ in range(options.rounds):
            ours, records = measure(site.url, *OURS)
            for name, command in PEERS.items():
                theirs, expected = measure(site.url, *command)
                if records != expected or len(records) != options.pages:
                    sys.exit(f"{name} gave other records than ours")
                ratios[name].append(theirs / ours)
    print(f"{options.pages:,} pages cost us {ours:.1f} s of CPU")
    for name, each in ratios.items():
        print(f"{name} takes {statistics.median(each):.2f} times our CPU time")


if __name__ == "__main__":
    main()
