"""Select and project at 100,000 and 1,000,000 objects, against a bare copy of the same file.

Each figure is the CPU time or the peak memory of a whole process.
"""

import json
import sys
import tempfile
from pathlib import Path

from storage import DESDL, Cost, books, cost

SIZES = (100_000, 1_000_000)
BARE_COPY = "import json, sys\nfor line in open(sys.argv[1]): print(json.dumps(json.loads(line)))"
QUERIES = {
    "select": ("--where", "Year > 1980 and Price < 30 and Authors ~ 'e'"),
    "project": ("--project", "Title,Price"),
}


def measure(number: int) -> dict[str, Cost]:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "books.jsonl")
        with source.open("w") as file:
            file.writelines(json.dumps(book) + "\n" for book in books(number))
        costs = {name: cost(*DESDL, "query", source, *query) for name, query in QUERIES.items()}
        return costs | {"bare": cost(sys.executable, "-c", BARE_COPY, source)}


def main() -> None:
    small, large = map(measure, SIZES)
    for name in QUERIES:
        seconds, megabytes = large[name]
        print(
            f"{name}, {SIZES[1]:,} objects: {seconds:.0f} s, {megabytes:.0f} MB; "
            f"{seconds / large['bare'].seconds:.1f}x a bare copy; "
            f"{seconds / small[name].seconds:.1f}x the time of {SIZES[0]:,}"
        )


if __name__ == "__main__":
    main()
