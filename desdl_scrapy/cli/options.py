"""Options that several commands share."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from desdl_scrapy.errors import InputError
from desdl_scrapy.files import local_path
from desdl_scrapy.project import sites_folder

if TYPE_CHECKING:
    from desdl_scrapy.store.database import Database


class _OutputFile(click.Path):
    """A path, or a file: URL, as `desdl run` takes for a feed."""

    def __init__(self) -> None:
        super().__init__(dir_okay=False, path_type=Path)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return super().convert(local_path(value), param, ctx)


def _pairs(context: click.Context, option: click.Parameter, given: Sequence[str]) -> dict[str, str]:
    pairs = [each.partition("=") for each in given]
    if not all(name and equals for name, equals, _ in pairs):
        raise click.BadParameter("write NAME=VALUE")  # not quoted, as it may be a secret
    return {name: value for name, _, value in pairs}


arguments_option = click.option(
    "-a", "arguments", metavar="NAME=VALUE", multiple=True, callback=_pairs, help="Set a PARAM."
)
settings_option = click.option(
    "-s", "settings", metavar="NAME=VALUE", multiple=True, callback=_pairs, help="Set a setting."
)
limit_option = click.option(
    "--limit", type=click.IntRange(min=1), metavar="N", help="Stop after N pages."
)
database_option = click.option(
    "--db",
    metavar="URL",
    help="The database. Default: $DESDL_DB, else the project's, else its harvest.db.",
)
output_option = click.option(
    "-o",
    "--output",
    type=_OutputFile(),
    help="Write to a file, by its suffix: .jsonl, .json, .csv, .xlsx, .parquet or .xml.",
)
bom_option = click.option(
    "--bom", is_flag=True, help="Start a .csv with the mark that Excel needs to show accents."
)

pattern_option = click.option(
    "-o",
    "--output",
    metavar="PATTERN",
    required=True,
    type=_OutputFile(),
    help="The pattern file to write, by convention NAME.oep.json.",
)
_pair_option = partial(click.option, nargs=2, multiple=True, metavar="OFFER OFFER")
same_option = _pair_option("--same", help="Record that two offers are one product.")
not_same_option = _pair_option("--not-same", help="Record that they are not.")
forget_option = _pair_option("--forget", help="Take back what was recorded about them.")


def open_database(db: str | None, *, create: bool = False) -> "Database":
    """The database that `database_option` names."""
    from desdl_scrapy.store.database import Database
    from desdl_scrapy.store.urls import database_url

    return Database(database_url(db), create=create)


def find_site(name: str) -> Path:
    """The script that SCRIPT|SITE names."""
    from desdl_scrapy.script.sites import find_script

    return find_script(name, sites_folder())


def chosen_sites(names: Sequence[str]) -> list[Path]:
    """The scripts that are named or, if none is, all of the project's."""
    from desdl_scrapy.script.sites import check_script_names, list_sites

    folder = sites_folder()
    check_script_names(() if names else folder.glob("*/"))
    if scripts := [find_site(name) for name in names] or list(list_sites(folder).values()):
        return scripts
    raise InputError(f"there is no site in {folder}", cure="name a script, or run `desdl init`")
