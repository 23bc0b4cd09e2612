"""Runs made by hand, as a crawler would make them."""

from desdl_scrapy.store.history.publishing import Verdict, close_run
from desdl_scrapy.store.history.reading import read_changes, read_objects
from desdl_scrapy.store.history.runs import start_run
from desdl_scrapy.store.history.writing import Harvest, Layout, Outcome, Record, Visit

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


def page(address, *objects, parent=None, outcome=Outcome.READ, layout=KEYED):
    records = [Record(layout, {**each, "_page": address}) for each in objects]
    return Visit(address, parent, outcome, records)


def failed(address, parent=None):
    return page(address, parent=parent, outcome=Outcome.FAILED)


def item(name, price=1):
    return {"Name": name, "Price": price}


def begin(database, *visits, site="shop", parameters=None):
    with database.transaction() as connection:
        run = start_run(connection, site, parameters or {}, "hash")
        Harvest(database, run).write(connection, visits)
    return run


def close(database, run, verdict=Verdict.ENDED, **options):
    with database.transaction() as connection:
        return close_run(connection, run, verdict, {}, **options)


def harvest(database, *visits, verdict=Verdict.ENDED, **scope):
    return close(database, begin(database, *visits, **scope), verdict).get("Shop")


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
