"""Extraction beside hand-written parsel, growth with the length of a listing, and time to learn.

All times are CPU time on one core, the best of several runs.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

from parsel import Selector

from desdl_scrapy.page.page import Page
from desdl_scrapy.wrapper.examples import Example, Examples
from desdl_scrapy.wrapper.learn import learn

LISTINGS = {
    "cards": '<div class="tea"><h3>{name}</h3><p><b>Price:</b> {price}</p></div>',
    "table": "<tr><td>{name}</td><td>{price}</td></tr>",
    "siblings": "<h3>{name}</h3><p>Price: {price}</p>",
}


def seconds(*jobs: Callable[[], object], runs: int = 7) -> list[float]:
    """The jobs take turns, so that a busy moment costs them alike."""
    best = [float("inf")] * len(jobs)
    for _ in range(runs):
        for index, job in enumerate(jobs):
            started = time.process_time()
            job()
            best[index] = min(best[index], time.process_time() - started)
    return best


def by_hand(body: bytes) -> dict[str, object]:
    page = Selector(body=body, encoding="utf-8")

    def labelled(label: str) -> str:
        path = f'//ul[@class="overview-details"]/li[strong="{label}"]/text()'
        return page.xpath(path).get("").strip(": \n")

    return {
        "author": page.xpath('//h3[@class="author"]/a/text()').getall(),
        "isbn_13": labelled("ISBN-13"),
        "publication_date": labelled("Date"),
        "publisher": labelled("Publisher"),
        "title": page.xpath('//div[contains(@class, "details")]/h2/text()').get("").strip(),
    }


def against_parsel(site: Path) -> None:
    pattern = learn(Examples.load(site / "examples.json")).pattern
    bodies = [path.read_bytes() for path in sorted((site / "pages").iterdir())]
    agreeing = sum(pattern.extract(body) == [by_hand(body)] for body in bodies)
    ours, theirs = seconds(
        lambda: [pattern.extract(body) for body in bodies], lambda: list(map(by_hand, bodies))
    )
    print(
        f"{len(bodies)} pages, {agreeing} with equal results: "
        f"pattern {1000 * ours / len(bodies):.2f} ms a page, "
        f"parsel {1000 * theirs / len(bodies):.2f} ms, {theirs / ours:.1f} times as fast"
    )


def growth(name: str, template: str) -> None:
    teas = [{"name": f"Tea no. {n}", "price": f"${n % 90}.{n % 97:02}"} for n in range(10_000)]

    def listing(length: int) -> str:
        rows = "\n".join(template.format(**tea) for tea in teas[:length])
        head = "<tr><th>Tea</th><th>Price</th></tr>"
        return f"<main><table>{head}{rows}</table></main>" if name == "table" else f"<main>{rows}"

    pattern = learn(Examples([Example(Page(listing(20)), teas[:2])])).pattern
    short, long = listing(1000), listing(10_000)
    if pattern.extract(long) != teas:
        raise SystemExit(f"the {name} listing does not come back")
    one, ten = seconds(lambda: pattern.extract(short), lambda: pattern.extract(long), runs=3)
    print(f"{name}: 10,000 records take {ten:.2f} s, {ten / one:.1f} times as long as 1,000")


def learning(corpus: Path) -> None:
    times = {}
    for path in sorted(corpus.glob("*/*/examples.json")):
        [times[path.parent.name]] = seconds(lambda p=path: learn(Examples.load(p)), runs=1)
    slowest = max(times, key=times.__getitem__)
    median = sorted(times.values())[len(times) // 2]
    print(f"learning {len(times)} sites: median {median:.1f} s, most {times[slowest]:.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, default=Path("../shared/corpus"))
    corpus = parser.parse_args().corpus
    for name, template in LISTINGS.items():
        growth(name, template)
    if not corpus.is_dir():
        print(f"no corpus at {corpus}: real pages are skipped")
        return
    against_parsel(corpus / "bulk" / "booksamillion")
    learning(corpus)


if __name__ == "__main__":
    main()
