from desdl_scrapy.prices.decisions import forget_decision, read_decisions, record_decisions
from desdl_scrapy.prices.matching import Decision
from desdl_scrapy.store.database import Database


def test_decisions_are_kept_in_order_replaced_and_forgotten(database_url):
    with Database(database_url) as database:
        assert read_decisions(database) == []
        record_decisions(database, [Decision("a", "b", True), Decision("a", "c", True)])
        record_decisions(database, [Decision("b", "a", False)])
    with Database(database_url) as database:
        assert read_decisions(database) == [Decision("a", "c", True), Decision("a", "b", False)]
        forget_decision(database, "c", "a")
        assert read_decisions(database) == [Decision("a", "b", False)]
