"""One run with 32 simulated workers on PostgreSQL, against the same with one.

Each worker is a process with the real queue, reader and checks, and no crawler. Its pages cost
only waiting, and each statement waits too, as it does for a database on another machine.
"""

import argparse
import asyncio
import multiprocessing
import random
import sys
import time
from pathlib import Path
from unittest.mock import patch

from _crawling import Postgres
from sqlalchemy import Engine, event

from desdl_scrapy.runs.options import Options
from desdl_scrapy.runs.queue import RunQueue
from desdl_scrapy.runs.report import Report
from desdl_scrapy.runs.site import Site
from desdl_scrapy.script.parser import parse_script
from desdl_scrapy.store.database import Database
from desdl_scrapy.store.history.runs import start_run
from desdl_scrapy.store.queue import open_runs
from desdl_scrapy.store.queue.turns import Turns
from tests.runs.harness import ORIGIN, Harvester

PAGE_SECONDS = 0.5  # on average
STATEMENT_SECONDS = 0.002
REQUESTS_AT_ONCE = 2  # for each worker
SETTLING_SECONDS = 10
SCRIPT = f"""<DESDL NAME="shop" KEY="Sku"><INIT SERVICE="List" URL="{ORIGIN}/1"/>
  <SERVICE NAME="List">
    <FOREACH PATH="//a"><INVOKE SERVICE="List" PATH="."/></FOREACH>
    <FOREACH PATH="//li"><VAR NAME="Sku" PATH="."/><EMIT/></FOREACH>
  </SERVICE></DESDL>"""


def endless_site(path: str) -> str:
    """The first page has many links, and every other has one."""
    links = range(2, 1000) if path == "/1" else [int(path[1:]) + 1000]
    rows = (f"<li>{path}-{row}</li>" for row in range(5))
    return "".join([*(f'<a href="/{each}">more</a>' for each in links), *rows])


async def wait_for_page() -> None:
    await asyncio.sleep(PAGE_SECONDS * random.uniform(0.5, 1.5))


def work(url: str, run: int, team: int) -> None:
    event.listen(Engine, "before_cursor_execute", lambda *_: time.sleep(STATEMENT_SECONDS))
    script = parse_script(SCRIPT.encode(), Path("shop.desdl"))
    site, report = Site(script, {}), Report(script)
    limits = {"concurrency": REQUESTS_AT_ONCE, "site_concurrency": REQUESTS_AT_ONCE * team}
    options = Options(database=url, run=run, **limits)
    harvester = Harvester(url, None, answer=endless_site, wait=wait_for_page)
    asyncio.run(harvester.work(site, options, report, RunQueue(site, options, report)))


def pages_a_second(server: Postgres, team: int, seconds: float) -> float:
    url = server.create_database()
    with Database(url) as database, database.transaction() as connection:
        run = start_run(connection, "shop", {}, open_runs.UNPINNED).id
    start = multiprocessing.get_context("fork").Process
    workers = [start(target=work, args=(url, run, team), daemon=True) for _ in range(team)]
    for worker in workers:
        worker.start()
    samples = []
    with Database(url) as database:
        for pause in (SETTLING_SECONDS, seconds):
            time.sleep(pause)
            with database.reading() as connection:
                done = open_runs.read_open_run(connection, run).counts.done
            samples.append((done, time.monotonic()))
    if not all(worker.is_alive() for worker in workers):
        sys.exit("A worker failed")
    for worker in workers:
        worker.kill()
    (first, began), (last, ended) = samples
    return (last - first) / (ended - began)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workers", type=int, default=32)
    parser.add_argument("--seconds", type=float, default=20)
    options = parser.parse_args()
    with Postgres() as server:
        one = pages_a_second(server, 1, options.seconds)
        many = pages_a_second(server, options.workers, options.seconds)
        with patch.object(Turns, "may_go_side_by_side", return_value=False):
            locked = pages_a_second(server, options.workers, options.seconds)
    linear = one * options.workers
    print(f"One worker reads {one:.1f} pages a second, and {options.workers} read {many:.0f}")
    print(f"That is {many / linear:.0%} of linear")
    print(f"With every turn under the run's lock it would be {locked / linear:.0%}")


if __name__ == "__main__":
    main()
