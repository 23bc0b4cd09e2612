"""`desdl status`."""

import click

from desdl_scrapy.cli.options import database_option, open_database


@click.command("status")
@click.option("--metrics", is_flag=True, help="Print gauges for each site, for Prometheus.")
@database_option
def command(metrics: bool, db: str | None) -> None:
    """Show the nodes, and each site's latest run with its workers."""
    from desdl_scrapy.cli.output import emit
    from desdl_scrapy.cluster.metrics import metrics_text
    from desdl_scrapy.cluster.status import cluster_status
    from desdl_scrapy.cluster.targets import find_targets

    if metrics:
        with open_database(db) as database:
            click.echo(metrics_text(database).encode(), nl=False)
        return
    targets = find_targets()
    # A new cluster has its nodes to show before it has any run.
    with open_database(db, create=bool(targets)) as database:
        nodes, runs = cluster_status(database, targets)
    for objects in filter(None, (nodes, runs)):
        emit(objects)
