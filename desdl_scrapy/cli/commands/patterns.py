"""`desdl patterns`."""

import difflib
from pathlib import Path

import click

from desdl_scrapy.cli.options import database_option, open_database, pattern_option
from desdl_scrapy.files import writing

_site = click.argument("site")
_version = click.argument("version", type=int)


@click.group("patterns", invoke_without_command=True)
@database_option
@click.pass_context
def command(context: click.Context, db: str | None) -> None:
    """List, compare, save and roll back the versions that repairs make of patterns."""
    if context.invoked_subcommand:
        context.default_map = {context.invoked_subcommand: {"db": db}}
        return
    from desdl_scrapy.cli.output import emit
    from desdl_scrapy.store.history.patterns import describe_versions

    with open_database(db) as database, database.reading() as connection:
        emit(describe_versions(connection))


@command.command()
@_site
@_version
@click.argument("other", type=int, required=False)
@database_option
def diff(site: str, version: int, other: int | None, db: str | None) -> None:
    """Show how VERSION differs from OTHER, or from the version that it repairs."""
    from desdl_scrapy.store.history.patterns import get_version

    with open_database(db) as database, database.reading() as connection:
        new = get_version(connection, site, version)
        if not (other := other or new.parent):
            raise click.UsageError(f"version {version} is your own file; name one to compare with")
        old = get_version(connection, site, other)
    before, after = (each.text.splitlines(keepends=True) for each in (old, new))
    lines = difflib.unified_diff(before, after, f"version {other}", f"version {version}")
    click.echo("".join(lines), nl=False)


@command.command()
@_site
@_version
@pattern_option
@database_option
def save(site: str, version: int, output: Path, db: str | None) -> None:
    """Write a version to a pattern file."""
    from desdl_scrapy.store.history.patterns import get_version

    with open_database(db) as database, database.reading() as connection:
        saved = get_version(connection, site, version)
    with writing(output) as file:
        file.write(saved.text.encode())
    if saved.parent:
        click.echo(
            f"Version {version} was learned from the pages that had changed. Only in runs on this "
            f"database does version {saved.parent} go on reading any others.",
            err=True,
        )


@command.command()
@_site
@_version
@database_option
def rollback(site: str, version: int, db: str | None) -> None:
    """Use VERSION again, and set the later repairs aside."""
    from desdl_scrapy.store.history.patterns import roll_back

    with open_database(db) as database, database.transaction() as connection:
        later = roll_back(connection, site, version)
    aside = f"; set aside: {', '.join(map(str, later))}" if later else ""
    click.echo(f"{site} uses version {version}{aside}", err=True)
