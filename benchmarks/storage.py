"""Storing and exporting nested objects, against a bare script that fills the same relations.

Each figure is the CPU time of a whole process, the least of a few rounds.
"""

import argparse
import json
import os
import random
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

DESDL = (sys.executable, "-m", "desdl_scrapy")
WORDS = ["amber", "birch", "cedar", "delta", "ember", "fjord", "grove", "heron", "juniper"]
RELATIONS = """
    PRAGMA foreign_keys = ON;
    CREATE TABLE Books (OID INTEGER PRIMARY KEY, Isbn TEXT, Title TEXT, Year NUMERIC);
    CREATE TABLE Authors (OID INTEGER PRIMARY KEY, REF INTEGER REFERENCES Books, Authors TEXT);
    CREATE TABLE Offers (
        OID INTEGER PRIMARY KEY, REF INTEGER REFERENCES Books, Shop TEXT, Price NUMERIC
    );
    CREATE INDEX AuthorsRef ON Authors (REF);
    CREATE INDEX OffersRef ON Offers (REF);
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def books(number: int) -> Iterator[dict[str, Any]]:
    chance = random.Random(1)
    for index in range(number):
        offers = [
            {"Shop": shop, "Price": chance.randrange(100, 9000) / 100}
            for shop in chance.sample(WORDS, chance.randint(1, 5))
        ]
        yield {
            "Isbn": f"978{index:010}",
            "Title": " ".join(chance.choices(WORDS, k=5)),
            "Year": chance.randint(1950, 2025),
            "Authors": chance.sample(WORDS, chance.randint(1, 3)),
            "Offers": offers,
        }


def store_barely(source: Path, target: Path) -> None:
    tops, authors, offers, ids = [], [], [], count(1)
    with source.open() as lines:
        for book in map(json.loads, lines):
            tops.append((oid := next(ids), book["Isbn"], book["Title"], book["Year"]))
            authors += [(next(ids), oid, name) for name in book["Authors"]]
            offers += [(next(ids), oid, each["Shop"], each["Price"]) for each in book["Offers"]]
    with sqlite3.connect(target) as database:
        database.executescript(RELATIONS)
        database.executemany("INSERT INTO Books VALUES (?, ?, ?, ?)", tops)
        database.executemany("INSERT INTO Authors VALUES (?, ?, ?)", authors)
        database.executemany("INSERT INTO Offers VALUES (?, ?, ?, ?)", offers)


def cost(*command: object) -> Cost:
    with tempfile.TemporaryFile() as messages:
        process = subprocess.Popen(
            list(map(str, command)), stdout=subprocess.DEVNULL, stderr=messages
        )
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            messages.seek(0)
            sys.exit(messages.read().decode())
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def measure(number: int, rounds: int, *, with_bare: bool) -> dict[str, Cost]:
    costs: dict[str, Cost] = {}
    with tempfile.TemporaryDirectory() as name:
        source = Path(name, "books.jsonl")
        with source.open("w") as file:
            file.writelines(json.dumps(book) + "\n" for book in books(number))
        for turn in range(rounds):
            db = ("--db", Path(name, f"{turn}.db"))
            store = (*DESDL, "store", source, "--table", "Books", *db)
            bare = (sys.executable, __file__, "--bare", source, Path(name, f"bare{turn}.db"))
            commands = {
                **({"bare script": bare} if with_bare else {}),
                "store": store,
                "export": (*DESDL, "export", "Books", *db),
                "store unchanged": store,
                "select": (*DESDL, "query", "Books", "--where", "Price < 30", *db),
                "project": (*DESDL, "query", "Books", "--project", "Title,Price", *db),
            }
            for job, command in commands.items():
                latest = cost(*command)
                costs[job] = min(latest, costs.get(job, latest))
    print(f"{number:,} objects")
    for job, each in costs.items():
        print(f"  {job:16}{each.seconds:7.2f} s {each.megabytes:5.0f} MB")
    return costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="leave out the million objects")
    parser.add_argument("--bare", nargs=2, type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.bare:
        store_barely(*options.bare)
        return
    small = measure(100_000, rounds=3, with_bare=True)
    print(f"store / bare script: {small['store'].seconds / small['bare script'].seconds:.2f}")
    print(f"export / store: {small['export'].seconds / small['store'].seconds:.2f}")
    if not options.quick:
        for job, large in measure(1_000_000, rounds=1, with_bare=False).items():
            print(f"{job}, ten times the objects: {large.seconds / small[job].seconds:.1f}")


if __name__ == "__main__":
    main()
