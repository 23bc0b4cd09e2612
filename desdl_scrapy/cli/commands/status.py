"""`desdl status`."""

import click

from desdl_scrapy.cli.options import database_option, open_database


@click.command("status")
@database_option
def command(db: str | None) -> None:
    """Show the nodes, and each site's latest run with its workers."""
    from desdl_scrapy.cli.output import emit
    from desdl_scrapy.cluster.status import cluster_status
    from desdl_scrapy.cluster.targets import find_targets

    targets = find_targets()
    # A new cluster has its nodes to show before it has any run.
    with open_database(db, create=bool(targets)) as database:
        nodes, runs = cluster_status(database, targets)
    for objects in filter(None, (nodes, runs)):
        emit(objects)
