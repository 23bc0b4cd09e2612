"""Runs made by hand, as a crawler would make them."""

from desdl_scrapy.digests import short_hash
from desdl_scrapy.health.facts import Facts
from desdl_scrapy.health.visits import Outcome, Visit
from desdl_scrapy.store.history.publishing import close_run
from desdl_scrapy.store.history.reading import read_changes, read_objects
from desdl_scrapy.store.history.runs import start_run
from desdl_scrapy.store.history.visits import add_visits
from desdl_scrapy.store.history.writing import Harvest, Layout, Record

KEYED = Layout("Shop", key=("Name",))
UNKEYED = Layout("Shop")

PRODUCT_LIST = [
    {"Store": "Music", "Info": [{"Title": "Ram", "Artist": "McCartney", "AudioType": "CD"}]},
    {
        "Store": "Books",
        "Info": [
            {"Title": "Blackbird", "Authors": ["McCartney", "Mitchell"], "BookType": "Hardcover"},
            {"Title": "The Firm", "Authors": ["Grisham"], "BookType": "Paperback"},
        ],
    },
    {"Store": "Auctions", "Info": [{"Item": "Poster", "Bid": 26.99, "Time": "2 days"}]},
]


def page(address, *objects, links=(), outcome=Outcome.GOOD, layout=KEYED):
    """A visit that is a listing by itself, and its records."""
    place = short_hash(address)
    labels = [short_hash(str(each.get("Name"))) if layout.key else None for each in objects]
    found = [each | {"_page": address} for each in objects]
    records = [
        Record(layout, each, place, 0, label) for each, label in zip(found, labels, strict=True)
    ]
    visit = Visit(
        place,
        "list",
        place,
        0,
        facts=Facts(records=[0] * len(found), links=list(map(short_hash, links))),
    )
    visit.conclude(outcome)
    return visit, records


def failed(address):
    return page(address, outcome=Outcome.FAILED)


def item(name, price=1):
    return {"Name": name, "Price": price}


def begin(database, *pages, site="shop", parameters=None, merges=False):
    with database.transaction() as connection:
        run = start_run(connection, site, parameters or {}, "hash" if merges else "")
        Harvest(run, merges=merges).write(
            connection, [each for _, records in pages for each in records]
        )
        add_visits(connection, run.id, [visit for visit, _ in pages])
    return run


def close(database, run, **verdict):
    with database.transaction() as connection:
        return close_run(connection, run, {}, **verdict)


def harvest(database, *pages, withhold=False, limited=False, **options):
    run = begin(database, *pages, **options)
    return close(database, run, withhold=withhold, limited=limited).get("Shop")


def state(database, table="Shop", **options):
    objects = read_objects(database, table, **options)
    return [{name: cell for name, cell in each.items() if name[:1] != "_"} for each in objects]


def names(database, **options):
    return sorted(each["Name"] for each in state(database, **options))


def changes(database, run=None):
    return [(each["_change"], each["Name"]) for each in read_changes(database, "Shop", run)]


def sql(database, statement):
    with database.reading() as connection:
        return [tuple(row) for row in connection.exec_driver_sql(statement)]
