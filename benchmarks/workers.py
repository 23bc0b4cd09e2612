"""Two workers against one on a slow site, and what a page costs PostgreSQL.

The site answers in 100 ms, and allows 16 requests at once; each worker makes 8.
"""

import argparse
import os
import sys
import time
from pathlib import Path
from typing import NamedTuple

from _crawling import Postgres, open_bench

LATENCY = 0.1
LIMITS = {"CONCURRENT_REQUESTS": 8, "CONCURRENT_REQUESTS_PER_DOMAIN": 16}


class Measure(NamedTuple):
    seconds: float  # from the start of the workers to their end
    server_seconds: float  # of CPU


def server_seconds(server: Postgres) -> float:
    """The CPU time of the server's processes that have ended, such as the workers' sessions."""
    process = (server.folder / "data/postmaster.pid").read_text().split()[0]
    fields = Path("/proc", process, "stat").read_text().rpartition(")")[2].split()
    return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")


def measure(server: Postgres, pages: int, count: int) -> Measure:
    with open_bench(pages, server, LATENCY) as bench:
        run = bench.open_run()
        time.sleep(1)  # for the last measure's sessions to end
        before, started = server_seconds(server), time.monotonic()
        for worker in [bench.start_worker(run, **LIMITS) for _ in range(count)]:
            bench.finish(worker)
        seconds = time.monotonic() - started
        time.sleep(1)
        cost = server_seconds(server) - before
        if any(bench.lost_and_doubled()):
            sys.exit("The records are not the site's")
    return Measure(seconds, cost)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=6000)
    pages = parser.parse_args().pages
    with Postgres() as server:
        one, two = (measure(server, pages, count) for count in (1, 2))
    print(f"{pages:,} pages: one worker {one.seconds:.1f} s, two workers {two.seconds:.1f} s")
    print(f"Two workers are {one.seconds / two.seconds:.2f} times as fast as one")
    rate, cost = pages / one.seconds, one.server_seconds / pages
    print(f"A worker reads {rate:.0f} pages a second; a page costs the server {cost * 1e3:.2f} ms")
    print(f"So one core of the server serves {1 / (rate * cost):.0f} such workers")


if __name__ == "__main__":
    main()
