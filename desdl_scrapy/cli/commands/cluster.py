"""`desdl cluster`."""

import threading

import click

from desdl_scrapy.cli.options import database_option


@click.command("cluster")
@click.option("--nodes", type=click.IntRange(1, 16), default=2, metavar="N", help="Default: 2.")
@database_option
def command(nodes: int, db: str | None) -> None:
    """Start Scrapyd nodes on this machine, deploy to them, and keep them until Ctrl-C."""
    from desdl_scrapy.cluster.deployment import deploy, new_version
    from desdl_scrapy.cluster.local_cluster import local_cluster
    from desdl_scrapy.cluster.service import stop_on_signals
    from desdl_scrapy.store.urls import shared_database_url

    stop_on_signals(stopping := threading.Event())
    with local_cluster(nodes, shared_database_url(db)) as targets:
        if error := next(filter(None, deploy(targets, new_version()).values()), None):
            raise error
        for target in targets:
            click.echo(f"{target.name} is at {target.url}", err=True)
        hint = f"desdl schedule SITE --nodes {nodes}" + (" --db …" if db else "")
        click.echo(f"The cluster is ready. In another terminal: {hint}", err=True)
        stopping.wait()
