"""`desdl extract`."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from desdl_scrapy.cli.options import output_option


@click.command("extract")
@click.argument("pattern_file", metavar="PATTERN", type=click.Path(path_type=Path))
@click.argument("pages", metavar="PAGE...", nargs=-1, required=True)
@output_option
def command(pattern_file: Path, pages: tuple[str, ...], output: Path | None) -> None:
    """Extract objects from pages with a learned pattern.

    A PAGE is a file, a folder of pages, or an http or https URL.
    """
    from desdl_scrapy.cli.batch import extract_all
    from desdl_scrapy.cli.output import emit
    from desdl_scrapy.cli.pages import page_sources
    from desdl_scrapy.wrapper.pattern import Pattern

    pattern = Pattern.load(pattern_file)
    sources = page_sources(pages)
    failed, empty = [], []

    def objects() -> Iterator[dict[str, Any]]:
        for result in extract_all(pattern, sources):
            if result.error:
                failed.append(result.source)
                click.echo(result.error, err=True)
            elif not result.objects:
                empty.append(result.source)
            yield from result.objects

    emit(objects(), output, pattern.scheme)
    if empty:
        others = f" and {len(empty) - 1} more" * (len(empty) > 1)
        click.echo(f"No objects on {empty[0]}{others}.", err=True)
    sys.exit(1 if failed else 0)
