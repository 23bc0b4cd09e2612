"""A worker's peak memory while it queues a sitemap index, against one a tenth of the size.

A spider middleware puts the sitemaps first and `--limit` ends the run after them, so every
address is queued and no other page is fetched.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from crawl_memory import watch_peak

from desdl_scrapy.store.database import Database
from desdl_scrapy.store.history.runs import get_run
from tests.support import Received, Site, environment

PER_SITEMAP = 50_000
SCRIPT = """<DESDL NAME="shop">
  <SETTING NAME="AUTOTHROTTLE_ENABLED" VALUE="False"/>
  <INIT SERVICE="Product" SITEMAP="{url}/index.xml"/>
  <SERVICE NAME="Product"><VAR NAME="Title" PATH="//h1"/></SERVICE>
</DESDL>"""
MIDDLEWARE = """
class SitemapsFirst:
    async def process_spider_output(self, response, result):
        async for request in result:
            request.priority = request.url.endswith(".xml")
            yield request
"""


def peak_megabytes(addresses: int) -> float:
    count = addresses // PER_SITEMAP

    def answer(request: Received) -> str:
        if request.target == "/index.xml":
            maps = (f"<sitemap><loc>{site.url}/{n}.xml</loc></sitemap>" for n in range(count))
            return f"<sitemapindex>{''.join(maps)}</sitemapindex>"
        folder = site.url + request.target.removesuffix(".xml")
        pages = (f"<url><loc>{folder}/product-{n}</loc></url>" for n in range(PER_SITEMAP))
        return f"<urlset>{''.join(pages)}</urlset>"

    with Site({"*": answer}) as site, tempfile.TemporaryDirectory() as name:
        Path(name, "shop.desdl").write_text(SCRIPT.format(url=site.url))
        Path(name, "order.py").write_text(MIDDLEWARE)
        command = [sys.executable, "-m", "desdl_scrapy", "run", "shop.desdl"]
        command += [f"--limit={count + 1}", '-sSPIDER_MIDDLEWARES={"order.SitemapsFirst": 1}']
        with Path(name, "log").open("w") as log:
            worker = subprocess.Popen(command, cwd=name, env=environment(), stderr=log)
            peak = watch_peak(worker.pid)
            worker.wait()
        with Database(f"sqlite:///{name}/harvest.db") as database, database.reading() as reading:
            queued = get_run(reading, 1).counts.invoked - count - 1
        if queued != addresses:
            sys.exit(f"{queued:,} addresses were queued:\n{Path(name, 'log').read_text()}")
    print(f"{addresses:,} addresses: {peak:.0f} MB")
    return peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--addresses", type=int, default=1_000_000)
    addresses = parser.parse_args().addresses
    small, large = map(peak_megabytes, (addresses // 10, addresses))
    print(f"Ten times the addresses take {large / small:.2f} times the memory")


if __name__ == "__main__":
    main()
