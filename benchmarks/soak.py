"""Kills workers at random moments, restarts PostgreSQL under them, and counts the damage."""

import argparse
import random
import sys
import time

from _crawling import RECORDS_PER_PAGE, Bench, Postgres, open_bench

WORKERS = 2
PAGES_PER_KILL = 250
PATIENCE_SECONDS = 300


def soak(bench: Bench, kills: int, server: Postgres | None, chance: random.Random) -> None:
    """The moments are spread by the run's progress, so that all fall within it on any machine."""
    run = bench.open_run()
    workers = [bench.start_worker(run) for _ in range(WORKERS)]
    events = ["kill"] * kills + ["restart"] * bool(server)
    chance.shuffle(events)
    moments = sorted(chance.sample(range(1, bench.site.size * 4 // 5), len(events)))
    for moment, event in zip(moments, events, strict=True):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while bench.pages_done(run) < moment:
            if time.monotonic() > deadline or any(each.poll() is not None for each in workers):
                sys.exit(f"The run ended or stalled before page {moment}")
            time.sleep(0.02)
        time.sleep(chance.random() / 10)  # or every kill would come just after a commit
        if server and event == "restart":
            server.restart()
            continue
        victim = workers.pop(chance.randrange(WORKERS))
        victim.kill()
        victim.wait()
        workers.append(bench.start_worker(run))
    for worker in workers:
        bench.finish(worker)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    chance, size = random.Random(options.seed), max(options.kills, 4) * PAGES_PER_KILL
    damage = 0
    with Postgres() as postgres:
        for name, server in {"SQLite": None, "PostgreSQL, restarted once": postgres}.items():
            with open_bench(size, server, latency=0.05) as bench:
                soak(bench, options.kills, server, chance)
                lost, doubled = bench.lost_and_doubled()
                print(
                    f"{name}: {options.kills} kills, {size * RECORDS_PER_PAGE:,} records, "
                    f"{lost} lost, {doubled} doubled; "
                    f"{len(bench.site.log) - size} of {size:,} pages were fetched again"
                )
                damage += lost + doubled
    sys.exit(bool(damage))


if __name__ == "__main__":
    main()
