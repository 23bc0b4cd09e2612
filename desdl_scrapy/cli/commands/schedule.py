"""`desdl schedule`."""

import sys

import click

from desdl_scrapy.cli.options import (
    arguments_option,
    database_option,
    open_database,
    settings_option,
)


@click.command("schedule")
@click.argument("sites", metavar="[SITE]...", nargs=-1)
@click.option(
    "--nodes", "workers", type=click.IntRange(1, 1000), metavar="N", help="Workers for each site."
)
@arguments_option
@settings_option
@database_option
@click.option("--stop", is_flag=True, help="Give up the sites' open runs.")
def command(
    sites: tuple[str, ...],
    workers: int | None,
    arguments: dict[str, str],
    settings: dict[str, str],
    db: str | None,
    stop: bool,
) -> None:
    """Run sites now, or serve deploy/timetable.toml.

    They run on the cluster or, if the project has none, on this machine.
    """
    from desdl_scrapy.cluster.agenda import Agenda
    from desdl_scrapy.cluster.dispatches import stop_site
    from desdl_scrapy.cluster.run_requests import ProjectSites, make_request
    from desdl_scrapy.cluster.scheduler import Scheduler
    from desdl_scrapy.cluster.service import log_to_stderr, stop_on_signals
    from desdl_scrapy.cluster.targets import find_nodes, find_targets
    from desdl_scrapy.cluster.timetable import timetable_file
    from desdl_scrapy.cluster.webhook import Webhook
    from desdl_scrapy.script.parser import load_script
    from desdl_scrapy.store.database import Database
    from desdl_scrapy.store.urls import shared_database_url

    if not sites and (workers or arguments or settings or stop):
        raise click.UsageError("--nodes, -a, -s and --stop need a SITE")
    if stop:
        with open_database(db) as database:
            for site in sites:
                stopped = [f"{site}: run {run} is stopped" for run in stop_site(database, site)]
                click.echo("\n".join(stopped) or f"{site} has no open run", err=True)
        return
    log_to_stderr()
    scripts = dict.fromkeys(map(ProjectSites().script, sites))
    requests = [
        make_request(load_script(each), workers or 1, arguments, settings) for each in scripts
    ]
    agenda = None if sites else Agenda(timetable_file(), is_local=not find_targets())
    url = shared_database_url(db)
    nodes, webhook = find_nodes(url), Webhook.of_project()
    with Database(url) as database, Scheduler(database, nodes, webhook) as scheduler:
        stop_on_signals(scheduler.stopping)
        if agenda:
            scheduler.serve(agenda)
        elif not scheduler.run_now(requests):
            sys.exit(1)
