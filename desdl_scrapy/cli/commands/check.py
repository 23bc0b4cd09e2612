"""`desdl check`."""

import sys

import click

from desdl_scrapy.cli.options import chosen_sites
from desdl_scrapy.errors import InputError


@click.command("check")
@click.argument("sites", metavar="[SCRIPT|SITE]...", nargs=-1)
def command(sites: tuple[str, ...]) -> None:
    """Find the errors in scripts, with no request. Default: every site of the project."""
    from desdl_scrapy.runs.plugins import find_plugins
    from desdl_scrapy.script.parser import load_script

    status = 0
    for file in chosen_sites(sites):
        try:
            script = load_script(file)
            find_plugins(script)
        except InputError as error:
            click.echo(error, err=True)
            status = error.exit_code
            continue
        for warning in script.warnings:
            click.echo(f"WARNING: {warning}", err=True)
        click.echo(f"{file}: ok", err=True)
    sys.exit(status)
