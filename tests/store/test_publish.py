from datetime import UTC, datetime
from unittest.mock import ANY

import pytest

from desdl_scrapy.errors import InputError
from desdl_scrapy.health.visits import Outcome
from desdl_scrapy.store.errors import StoreError
from desdl_scrapy.store.history.changes import TableChanges
from desdl_scrapy.store.history.pruning import Pruned, prune
from desdl_scrapy.store.history.publishing import accept_run
from desdl_scrapy.store.history.reading import read_changes, read_history, read_objects
from desdl_scrapy.store.history.runs import abandon_run, get_run, last_good_run, update_run
from desdl_scrapy.store.history.writing import Layout
from tests.store.harvests import (
    UNKEYED,
    begin,
    changes,
    close,
    failed,
    harvest,
    item,
    names,
    page,
    sql,
    state,
)

A, B, C, D = map(item, "abcd")


def test_a_second_run_gives_added_changed_and_removed_objects(db):
    harvest(db, page("/", A, B, C))
    counts = harvest(db, page("/", D, item("b", 2.5), A))
    assert counts == TableChanges(records=3, added=1, changed=1, removed=1)
    origin = {"_seen": ANY, "_page": "/", "_site": "shop"}
    assert list(read_changes(db, "Shop")) == [
        {"_change": "added", **D, **origin, "_run": 2},
        {"_change": "changed", **item("b", 2.5), **origin, "_run": 2, "_old": {"Price": 1}},
        {"_change": "removed", **C, **origin, "_run": 1},
    ]
    assert state(db) == state(db, run=2) == [D, item("b", 2.5), A]
    assert state(db, run=1) == [A, B, C]
    assert changes(db, 1) == [("added", "a"), ("added", "b"), ("added", "c")]
    assert sql(db, 'SELECT "Name" FROM "Shop_current" ORDER BY 1') == [("a",), ("b",), ("d",)]


def test_without_a_key_an_object_is_only_added_or_removed(db):
    harvest(db, page("/", A, layout=UNKEYED))
    harvest(db, page("/", item("a", 2), layout=UNKEYED))
    assert changes(db) == [("added", "a"), ("removed", "a")]


def test_a_key_that_is_new_still_finds_the_old_versions(db):
    harvest(db, page("/", A, layout=UNKEYED))
    harvest(db, page("/", item("a", 2)))
    assert changes(db) == [("changed", "a")]


def test_an_unchanged_site_stores_nothing_more_and_equal_records_are_all_kept(db):
    def sizes():
        tables = ('"Shop"', "desdl_entries_1", "desdl_pages")
        return [sql(db, f"SELECT count(*) FROM {name}")[0][0] for name in tables]

    for _ in range(3):
        counts = harvest(db, page("/1", A, A, B), page("/2", A))
        assert (sizes(), state(db)) == ([4, 4, 2], [A, A, B, A])
    assert counts == TableChanges(records=4, sharing_key=3)
    assert changes(db) == []


def test_an_object_knows_the_page_and_pattern_that_last_gave_it(db):
    harvest(db, page("/1", A, layout=Layout("Shop", pattern="v1")))
    harvest(db, page("/2", A, layout=Layout("Shop", pattern="v2")))
    origin = {"_seen": ANY, "_page": "/2", "_site": "shop", "_run": 1, "_pattern": "v2"}
    assert list(read_objects(db, "Shop")) == [A | origin]


def test_an_object_that_comes_back_is_absent_from_the_runs_between(db):
    for objects in ([A], [], [A]):
        harvest(db, page("/", *objects))
    assert [state(db, run=run) for run in (1, 2, 3)] == [[A], [], [A]]
    assert [changes(db, run) for run in (2, 3)] == [[("removed", "a")], [("added", "a")]]


def test_a_failed_page_shields_what_is_on_and_beneath_it_run_after_run(db):
    beneath = [page("/x", A, links=["/x/1"]), page("/x/1", B, links=["/x"])]
    harvest(db, page("/", C, links=["/x", "/y"]), *beneath, page("/y", D))
    counts = harvest(db, page("/"), failed("/x"), page("/y", D))
    assert counts == TableChanges(records=1, removed=1, removals_withheld=2)
    harvest(db, page("/"), failed("/x"))
    assert names(db) == ["a", "b"]
    harvest(db, page("/"), page("/x", outcome=Outcome.GONE))
    assert names(db) == []


def test_a_gone_page_is_gone_even_beneath_a_failed_one(db):
    harvest(db, page("/x", links=["/1", "/2"]), page("/1", A), page("/2", B))
    harvest(db, failed("/x"), page("/1", outcome=Outcome.GONE))
    assert names(db) == ["b"]


def test_a_failure_at_the_head_of_a_long_chain_shields_its_end(db):
    chain = [page(f"/{n}", links=[f"/{n + 1}"]) for n in range(1100)]
    harvest(db, *chain, page("/1100", A))
    harvest(db, failed("/0"))
    assert names(db) == ["a"]


def test_a_crawl_stores_one_object_found_twice_once_and_merging_old_copies_is_no_change(db):
    harvest(db, page("/1", A, A, B), page("/2", A))
    counts = harvest(db, page("/1", A, A, B), page("/2", A), merges=True)
    assert (counts, names(db), changes(db)) == (TableChanges(records=2), ["a", "b"], [])


def test_of_equal_objects_the_one_on_the_failed_page_stays(db):
    harvest(db, page("/1", A), page("/2", A), page("/3", A))
    counts = harvest(db, failed("/1"), page("/2", A), page("/3"))
    assert (counts.removed, counts.removals_withheld) == (1, 1)
    assert sorted(each["_page"] for each in read_objects(db, "Shop")) == ["/1", "/2"]
    harvest(db, page("/1", A), page("/2", A))
    assert changes(db) == []


def test_of_equal_objects_a_limited_run_leaves_the_one_that_it_did_not_reach(db):
    harvest(db, page("/1", A), page("/2", A))
    harvest(db, page("/2", A), limited=True)
    assert sorted(each["_page"] for each in read_objects(db, "Shop")) == ["/1", "/2"]


def test_of_objects_that_share_a_key_the_one_on_the_same_page_is_changed(db):
    harvest(db, page("/1", item("a", 1)), page("/2", item("a", 2)))
    harvest(db, failed("/1"), page("/2", item("a", 3)), page("/3", item("a", 4)))
    assert [each["Price"] for each in state(db)] == [1, 3, 4]
    assert [each.get("_old") for each in read_changes(db, "Shop")] == [None, {"Price": 2}]


def test_a_limited_run_changes_but_does_not_remove_or_forget_the_links(db):
    harvest(db, page("/", A), page("/1", B))
    harvest(db, page("/", item("a", 2), C, links=["/1"]), limited=True)
    assert changes(db) == [("added", "c"), ("changed", "a")]
    harvest(db, failed("/"))
    assert names(db) == ["a", "b", "c"]


def test_other_sites_and_other_parameters_remove_nothing(db):
    harvest(db, page("/", A))
    harvest(db, page("/", B), parameters={"q": "b"})
    harvest(db, page("/", A, C), site="rival")
    assert names(db) == ["a", "a", "b", "c"]
    assert names(db, site="rival") == ["a", "c"]
    with pytest.raises(InputError, match="did you mean rival"):
        names(db, site="rivals")


def test_an_unfinished_run_is_seen_only_by_its_number(db):
    harvest(db, page("/", A))
    run = begin(db, page("/", B))
    with db.transaction() as connection:
        abandon_run(connection, run.id)
    assert (state(db), state(db, run=run.id)) == ([A], [B])
    assert sql(db, 'SELECT "Name" FROM "Shop_current"') == [("a",)]
    with pytest.raises(StoreError, match="abandoned already"):
        close(db, run)


def test_a_withheld_run_is_published_when_it_is_accepted(db):
    harvest(db, page("/", A))
    assert harvest(db, page("/", B), withhold=True) == TableChanges(records=1)
    assert (state(db), state(db, run=2)) == ([A], [B])
    with db.transaction() as connection:
        assert last_good_run(connection, "shop").id == 1
        assert accept_run(connection, 2) == {"Shop": TableChanges(1, added=1, removed=1)}
        assert last_good_run(connection, "shop", {}).accepted
    assert state(db) == [B]


def test_accepting_a_limited_run_removes_nothing(db):
    harvest(db, page("/", A))
    close(db, begin(db, page("/", B)), withhold=True, limited=True)
    with db.transaction() as connection:
        accept_run(connection, 2)
        assert get_run(connection, 2).limited
    assert state(db) == [A, B]


def test_a_run_that_a_later_one_replaced_cannot_be_accepted(db):
    harvest(db, page("/", A), withhold=True)
    harvest(db, page("/", B))
    with pytest.raises(InputError, match="out of date"), db.transaction() as connection:
        accept_run(connection, 1)


def test_a_run_never_publishes_over_one_that_started_later(db):
    harvest(db, page("/", A, B))
    earlier, later = begin(db, page("/", B, C)), begin(db, page("/", A, C))
    close(db, later)
    close(db, earlier)
    assert (state(db), changes(db)) == ([A, C], [("added", "c"), ("removed", "b")])
    with db.reading() as connection:
        assert get_run(connection, earlier.id).state == "abandoned"


def test_seen_is_when_a_run_last_found_an_object_and_picks_the_fresh_ones(db):
    harvest(db, page("/1", A), page("/2", B))
    with db.transaction() as connection:
        update_run(connection, 1, started=datetime(2020, 1, 2, tzinfo=UTC))
    harvest(db, page("/1", A), failed("/2"))
    seen = {each["Name"]: each["_seen"] for each in read_objects(db, "Shop")}
    assert seen["b"] == "2020-01-02T00:00:00+00:00" < seen["a"]
    assert names(db, seen_since=datetime(2021, 1, 1, tzinfo=UTC)) == ["a"]
    assert sql(db, """SELECT "Name" FROM "Shop_current" WHERE _seen < '2021-01-01'""") == [("b",)]


def test_history_has_each_version_with_its_time(db):
    for price in (1, 1, 2):
        harvest(db, page("/", item("a", price), B))
    old, other, new = sorted(read_history(db, "Shop"), key=lambda each: each.since)
    old, other = sorted([old, other], key=lambda each: each.object["Name"])
    assert (old.object["Price"], new.object["Price"]) == (1, 2)
    assert old.identity == new.identity != other.identity
    assert old.since < old.until == new.since
    assert new.until is other.until is None


def test_pruning_keeps_the_state_and_changes_of_the_runs_that_stay(db):
    for price in (1, 2, 3, 4):
        harvest(db, page("/", item("a", price) | {"Tags": ["x"]}, B))
    running = begin(db, page("/", C))
    assert prune(db, keep=2) == Pruned(runs=2, objects=1)
    assert sql(db, 'SELECT count(*) FROM "Shop_Tags1"') == [(3,)]
    assert [each["_old"] for each in read_changes(db, "Shop", 3)] == [{"Price": 2}]
    assert (names(db, run=3), names(db, run=running.id)) == (["a", "b"], ["c"])
    with pytest.raises(InputError, match="run 2 has been pruned"):
        state(db, run=2)


def test_pruning_drops_what_an_abandoned_run_found(db):
    harvest(db, page("/", A))
    run = begin(db, page("/", A, B))
    with db.transaction() as connection:
        abandon_run(connection, run.id)
    assert prune(db) == Pruned(runs=1, objects=1)
    assert state(db) == [A]


def test_a_state_that_needs_another_sites_pruned_history_is_refused(db):
    harvest(db, page("/", A), site="rival")
    harvest(db, page("/", B))
    harvest(db, page("/", C), site="rival")
    harvest(db, page("/", D), site="rival")
    prune(db)
    with pytest.raises(InputError, match="cannot be rebuilt"):
        state(db, run=2)
    assert state(db, run=2, site="shop") == [B]
