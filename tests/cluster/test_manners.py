"""What a site sees when two workers share it."""

import threading
import time

from tests.support import Reply, wait_until


def start_two(project, shop, *settings):
    """The first is alone until the site's gate, and both have joined when that opens."""
    options = [word for setting in settings for word in ("-s", setting)]
    first = project.start("run", "shop", *options)
    wait_until(lambda: shop.waiting)
    second = project.start("run", "shop", "--join", 1, *options, "-s", "USER_AGENT=second")
    wait_until(lambda: len(project.workers()) == 2)
    shop.opened.set()
    return first, second


def agents(shop):
    return {request.headers["user-agent"] for request in shop.log}


def test_the_sites_concurrency_holds_for_the_workers_together(postgres_project, open_shop):
    project, shop = postgres_project, open_shop(150, gate=0)
    seats = threading.Semaphore(4)

    def crowded(request):
        if not seats.acquire(blocking=False):
            return Reply("Too many at once", 400)
        page = shop.item(request)
        time.sleep(0.05)
        seats.release()
        return page

    shop.pages["*"] = crowded
    project.add_site(shop.script())

    for worker in start_two(project, shop, "CONCURRENT_REQUESTS_PER_DOMAIN=4"):
        worker.succeeds()

    assert len(agents(shop)) == 2
    assert (project.titles(), len(shop.log)) == (shop.titles, 151)


def test_the_sites_delay_holds_for_the_workers_together(project, open_shop):
    shop, delay = open_shop(70, gate=0), 0.1
    project.add_site(shop.script())

    workers = start_two(project, shop, f"DOWNLOAD_DELAY={delay}", "DOWNLOAD_DELAY_JITTER=0")
    opened, earlier = time.time(), len(shop.log)
    for worker in workers:
        worker.succeeds()

    # Load can only make this longer. Each worker on its own would make it about half as long.
    assert shop.log[-1].time - opened >= (len(shop.log) - earlier - 8) * delay
    assert len(agents(shop)) == 2


def test_strict_order_holds_with_a_second_worker_standing_by(project, open_shop):
    shop = open_shop(20, gate=5)
    project.add_site(shop.script(attributes='ORDER="strict"'))

    for worker in start_two(project, shop):
        worker.succeeds()

    assert shop.targets == ["/", *(f"/item/{number}" for number in range(20))]
    assert len(agents(shop)) == 1
