"""Options that several commands share."""

from pathlib import Path

import click

database_option = click.option(
    "--db",
    metavar="URL",
    help="The database. Default: $DESDL_DB, else the project's, else sqlite:///harvest.db.",
)
output_option = click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write to a file, in the format of its suffix: .jsonl, .json, .csv or .xml.",
)
