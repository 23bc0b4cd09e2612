"""Random runs, against a plain model of what each one should publish."""

import random
from collections import Counter
from itertools import pairwise

from desdl_scrapy.store.history.pruning import prune
from desdl_scrapy.store.history.reading import read_changes, read_objects
from desdl_scrapy.store.history.writing import Layout
from tests.store.harvests import begin, close, failed, item, page

PAGES = ("/1", "/2", "/3")


def values(objects):
    return Counter((each["Name"], each["Price"]) for each in objects)


def check_runs(db, table, chance):
    layout = Layout(table, key=chance.choice([(), ("Name",)]))
    states, current = {}, []
    for _ in range(8):
        found = {
            address: [item(chance.choice("abc"), chance.randint(1, 2)) for _ in range(3)]
            for address in PAGES
            if chance.random() < 0.8
        }
        visits = [
            page(each, *found[each], layout=layout) if each in found else failed(each)
            for each in PAGES
        ]
        run = begin(db, page("/", item("z"), layout=layout), *visits, site=table)
        verdict = chance.choice(["whole", "whole", "limited", "withhold"])
        counts = close(db, run, limited=verdict == "limited", withhold=verdict == "withhold")[table]
        seen = values([item("z"), *(each for objects in found.values() for each in objects)])
        before, current = current, list(read_objects(db, table))
        if verdict == "withhold":
            assert current == before
            assert values(read_objects(db, table, run=run.id)) == seen
            continue
        states[run.id] = values(current)
        safe = [each for each in before if verdict == "limited" or each["_page"] not in found]
        kept = values(safe) & (values(before) - seen)
        assert seen <= values(current) <= seen + kept
        assert layout.key or values(current) == seen + kept
        assert len(current) == len(before) + counts.added - counts.removed
        assert len(current) == counts.records + counts.removals_withheld
    return states


def test_every_state_can_be_read_again_and_the_changes_lead_from_one_to_the_next(db):
    for seed in range(6):
        table = f"t{seed}"
        states = check_runs(db, table, random.Random(seed))
        prune(db, keep=4, site=table)
        for earlier, run in pairwise(list(states)[-4:]):
            assert values(read_objects(db, table, run=earlier)) == states[earlier]
            changes = list(read_changes(db, table, run))
            come = values(each for each in changes if each["_change"] != "removed")
            gone = values(e | e.get("_old", {}) for e in changes if e["_change"] != "added")
            assert (come, gone) == (states[run] - states[earlier], states[earlier] - states[run])
