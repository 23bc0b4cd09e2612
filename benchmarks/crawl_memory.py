"""A worker's peak memory on a crawl, against that on one a tenth of the size.

Each page links to the square root of their number, so the queue grows with the crawl too.
"""

import argparse
import math
import re
import sys
import time
from pathlib import Path

from _crawling import Postgres, open_bench


def watch_peak(process: int) -> float:
    """Until it ends. The peak that `wait` reports would include its parent's, from the fork."""
    kilobytes = 0
    while found := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process}/status").read_text()):
        kilobytes = int(found[1])
        time.sleep(0.02)
    return kilobytes / 1024


def peak_megabytes(pages: int, server: Postgres | None) -> list[float]:
    """Of a first run, and of a second, which compares each page with the first."""
    peaks = []
    with open_bench(pages, server, branching=math.isqrt(pages) + 1) as bench:
        for name in ("first", "second"):
            worker = bench.start_worker(bench.open_run())
            peaks.append(watch_peak(worker.pid))
            usage = bench.finish(worker)
            if any(bench.lost_and_doubled()):
                sys.exit("The records are not the site's")
            cost = (usage.ru_utime + usage.ru_stime) / pages * 1e3
            print(f"{pages:,} pages, {name} run: {peaks[-1]:.0f} MB, {cost:.2f} ms of CPU a page")
    return peaks


def compare(pages: int, server: Postgres | None) -> None:
    small, large = (peak_megabytes(size, server) for size in (pages // 10, pages))
    first, second = (more / less for less, more in zip(small, large, strict=True))
    print(
        f"Ten times the pages take {first:.2f} times the memory, and {second:.2f} on a second run"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=100_000)
    parser.add_argument("--postgresql", action="store_true", help="in place of SQLite")
    options = parser.parse_args()
    if options.postgresql:
        with Postgres() as server:
            compare(options.pages, server)
    else:
        compare(options.pages, None)


if __name__ == "__main__":
    main()
