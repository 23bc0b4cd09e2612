"""`desdl test`."""

import sys

import click

from desdl_scrapy.cli.options import arguments_option, chosen_sites, limit_option, settings_option
from desdl_scrapy.errors import DesdlError
from desdl_scrapy.words import plural


@click.command("test")
@click.argument("sites", metavar="[SCRIPT|SITE]...", nargs=-1)
@click.option("--record", is_flag=True, help="Crawl the live site, and keep its pages and records.")
@click.option("--update", is_flag=True, help="Expect the records that the kept pages now give.")
@arguments_option
@settings_option
@limit_option
def command(
    sites: tuple[str, ...],
    record: bool,
    update: bool,
    arguments: dict[str, str],
    settings: dict[str, str],
    limit: int | None,
) -> None:
    """Replay each site's recorded pages, offline, against its expected records."""
    from desdl_scrapy.crawl import site_tests

    if (arguments or limit) and not record:
        raise click.UsageError("-a and --limit go with --record; a replay uses the recorded ones")
    scripts, status = chosen_sites(sites), 0
    may_pass_over = not (sites or record) and any(map(site_tests.is_recorded, scripts))
    for script in scripts:
        if may_pass_over and not site_tests.is_recorded(script):
            click.echo(f"{script}: not recorded", err=True)
            continue
        try:
            if record:
                summary = site_tests.record_site(script, arguments, settings, limit)
                click.echo(f"{summary}\n{script}: recorded", err=True)
                continue
            records = site_tests.replay_site(script, settings)
            if update:
                site_tests.expect(script, records)
            elif lines := site_tests.differences(script, records):
                raise DesdlError("\n  ".join(lines))
            click.echo(f"{script}: ok, {plural(len(records), 'record')}", err=True)
        except DesdlError as error:
            click.echo(f"{script}: FAILED\n  {error}", err=True)
            status = max(status, error.exit_code)
    sys.exit(status)
