"""`desdl status --metrics`, as Prometheus reads it."""

import math

from prometheus_client.parser import text_string_to_metric_families

from desdl_scrapy.store.history.runs import start_run
from tests.support import Reply


def test_each_site_has_its_age_objects_and_failed_and_kept_pages(any_project, open_shop):
    project, shop, unpublished = any_project, open_shop(10), 'a "new"\\ site'
    project.add_site(shop.script(attributes='KEY="Title"'))
    project.run("run", "shop").succeeds()
    shop.pages["/item/1"] = Reply("No", 403)
    project.run("run", "shop")
    with project.database.transaction() as connection:
        start_run(connection, unpublished, {}, "")

    families = text_string_to_metric_families(project.run("status", "--metrics").succeeds().output)

    gauges = {each.name: {s.labels["site"]: s.value for s in each.samples} for each in families}
    ages = gauges.pop("desdl_last_good_run_age_seconds")
    assert 0 < ages["shop"] < 600 and ages[unpublished] == math.inf
    assert gauges == {
        "desdl_objects": {"shop": 10, unpublished: 0},
        "desdl_failed_pages": {"shop": 1, unpublished: 0},
        "desdl_kept_pages": {"shop": 1, unpublished: 0},
    }
