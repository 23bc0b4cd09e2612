"""`desdl shell`."""

import sys
from contextlib import closing

import click

from desdl_scrapy.cli.options import arguments_option, find_site, settings_option


@click.command("shell")
@click.argument("source", metavar="[URL|FILE]", required=False)
@click.option(
    "--site",
    "site_name",
    metavar="SCRIPT|SITE",
    help="Use this script's headers, cookies, login and PARAMs. With no URL, open its first page.",
)
@click.option("--browser", is_flag=True, help="Read each page once its scripts have run.")
@arguments_option
@settings_option
def command(
    source: str | None,
    site_name: str | None,
    browser: bool,
    arguments: dict[str, str],
    settings: dict[str, str],
) -> None:
    """Try paths and steps on a page, as a run would read it."""
    from desdl_scrapy.cli.shell.browsing import Browsing
    from desdl_scrapy.cli.shell.dialogue import Dialogue, first_address
    from desdl_scrapy.cli.shell.steps import Steps
    from desdl_scrapy.project import project_settings
    from desdl_scrapy.runs.site import Site
    from desdl_scrapy.script.parser import load_script

    if arguments and not site_name:
        raise click.UsageError("-a goes with --site")
    site = Site(load_script(find_site(site_name)), arguments) if site_name else None
    if not (url := first_address(source) if source else site and next(iter(site.first_urls), "")):
        raise click.UsageError("name a URL or a FILE")
    merged = project_settings() | dict(site.script.settings if site else {}) | settings
    with closing(Browsing(url, site, merged, renders=browser)) as browsing:
        browsing.open(url)
        is_ok = Dialogue(browsing, Steps(site)).run()
    sys.exit(0 if is_ok else 1)
