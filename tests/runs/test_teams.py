"""Many workers on one run give what one worker gives."""

import random

import pytest

from tests.runs.harness import Harvester

SERVICES = """<SERVICE NAME="List"><FOREACH PATH="//a"><INVOKE SERVICE="List" PATH="."/></FOREACH>
  <FOREACH PATH="//li"><VAR NAME="Sku" PATH="b"/><VAR NAME="Note" PATH="i"/><EMIT/></FOREACH>
</SERVICE>"""
SIZE = 150


def tangled_site(path):
    """Pages share their links and their objects, so that workers bring the same at once."""
    number = int(path[1:] or 0)
    chance = random.Random(number)
    links = {2 * number + 1, 2 * number + 2, *chance.sample(range(1, SIZE), 3)}
    rows = [f"<li><b>own {number}</b>", f"<li><b>common {chance.randrange(20)}</b>"]
    rows += ["<li><b>late</b><i>a new column</i>"] * (number == SIZE - 1)
    return "".join([*(f'<a href="/{each}">x</a>' for each in links if each < SIZE), *rows])


@pytest.mark.slow
@pytest.mark.parametrize("key", ["Sku", ""])
def test_six_workers_store_and_count_what_one_does(key, postgres_url, tmp_path):
    results = []
    for url, workers in (f"sqlite:///{tmp_path}/alone.db", 1), (postgres_url, 6):
        harvester = Harvester(url, tmp_path).use(SERVICES, tangled_site, key=key)
        counts = harvester.run(workers=workers, site_concurrency=24).counts
        results.append(
            (harvester.table("Sku", "Note"), counts.done, counts.skipped, counts.records)
        )
        assert len(harvester.requests) == SIZE
    assert results[0] == results[1]
