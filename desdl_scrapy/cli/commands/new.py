"""`desdl new`."""

from contextlib import nullcontext

import click

from desdl_scrapy.cli.options import database_option, settings_option
from desdl_scrapy.logs import printable

_SAMPLES_SHOWN = 5


@click.command("new")
@click.argument("url")
@click.argument("name", required=False)
@click.option("--like", metavar="TABLE", help="Take the columns from a harvested table, or a file.")
@settings_option
@database_option
def command(
    url: str, name: str | None, like: str | None, settings: dict[str, str], db: str | None
) -> None:
    """Explore a site, and write its script, pattern and test into patterns/NAME/.

    URL is its home page, a category or one product. NAME is taken from URL if it is not given.
    """
    from desdl_scrapy.cli.output import emit
    from desdl_scrapy.cli.sources import open_source
    from desdl_scrapy.explore.exploration import explore, whole_address
    from desdl_scrapy.explore.new_site import check_name, name_for
    from desdl_scrapy.project import sites_folder

    name = name_for(whole_address(url)) if name is None else name
    check_name(name, sites := sites_folder(settings.get("DESDL_PATTERNS")))
    with open_source(like, db) if like else nullcontext() as table:
        site = explore(url, name, like=table, settings=settings, progress=_say)
    folder = site.write(sites)
    _say(f"Wrote {folder}. A run will:")
    for step in site.route.steps():
        _say(f"  {step}")
    emit(site.samples[:_SAMPLES_SHOWN])
    _say(f"It has {site.size}.")
    if site.route.key:
        _say(f"An object is known by its {' and '.join(site.route.key)}.")
    for doubt in site.doubts:
        _say(f"Unsure: {doubt}.")
    _say(f"Next: desdl run {name}")


def _say(message: str) -> None:
    click.echo(printable(message), err=True)
