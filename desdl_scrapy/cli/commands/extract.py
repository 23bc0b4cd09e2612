from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from desdl_scrapy.cli.options import output_option


@click.command()
@click.argument("pattern_file", metavar="PATTERN", type=click.Path(path_type=Path))
@click.argument("pages", metavar="PAGE...", nargs=-1, required=True)
@output_option
@click.pass_context
def command(
    context: click.Context, pattern_file: Path, pages: tuple[str, ...], output: Path | None
) -> None:
    """Extract objects from pages with a learned pattern.

    A PAGE is a file, a folder of pages, or an http or https URL.
    """
    from desdl_scrapy.cli.batch import expand, extract_all
    from desdl_scrapy.cli.output import emit
    from desdl_scrapy.wrapper.pattern import Pattern

    pattern = Pattern.load(pattern_file)
    sources = expand(pages)
    failed, empty = [], []

    def objects() -> Iterator[dict[str, Any]]:
        for outcome in extract_all(pattern, sources):
            if outcome.error:
                failed.append(outcome.source)
                click.echo(outcome.error, err=True)
            elif not outcome.objects:
                empty.append(outcome.source)
            yield from outcome.objects

    emit(objects(), output, pattern.scheme)
    if empty:
        others = f" and {len(empty) - 1} more" * (len(empty) > 1)
        click.echo(f"No objects on {empty[0]}{others}.", err=True)
    context.exit(1 if failed else 0)
