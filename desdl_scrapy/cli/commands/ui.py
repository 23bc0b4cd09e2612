"""`desdl ui`."""

import sys

import click

from desdl_scrapy.cli.options import database_option


@click.command("ui")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8710,
    metavar="N",
    help="The port on 127.0.0.1, or 0 for any free one. Default: 8710.",
)
@click.option("--no-open", is_flag=True, help="Do not open a browser window.")
@database_option
def command(port: int, no_open: bool, db: str | None) -> None:
    """Start from an address, teach, run, query and compare, in the browser."""
    from desdl_scrapy.project import project_root, project_settings, sites_folder
    from desdl_scrapy.store.urls import database_url
    from desdl_scrapy.ui.app import HOST, create_app, listen, serve
    from desdl_scrapy.ui.workspace import Workspace

    workspace = Workspace(
        project_root(), sites_folder(), database_url(db), bool(db), project_settings()
    )
    app = create_app(workspace)
    with listen(port) as listener:
        address = f"http://{HOST}:{listener.getsockname()[1]}/"
        click.echo(f"The interface is at {address} until you press Ctrl-C.", err=True)
        if sys.stderr.isatty() and not no_open:
            click.launch(address)
        serve(app, listener)
