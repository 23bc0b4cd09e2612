"""`desdl learn`."""

import gc
from pathlib import Path

import click

from desdl_scrapy.cli.options import pattern_option


@click.command("learn")
@click.argument("examples_file", metavar="EXAMPLES", type=click.Path(path_type=Path))
@click.argument("samples", metavar="[PAGE]...", nargs=-1)
@pattern_option
def command(examples_file: Path, samples: tuple[str, ...], output: Path) -> None:
    """Learn a pattern from a few example objects.

    Each PAGE is a further, unlabelled sample: a file, a folder of pages, or a URL.
    """
    from desdl_scrapy.cli.pages import open_page, page_sources
    from desdl_scrapy.errors import InputError
    from desdl_scrapy.wrapper.examples import Examples
    from desdl_scrapy.wrapper.learn import learn

    gc.set_threshold(200_000)  # the indexes of pages are many small objects, and all are kept
    examples = Examples.load(examples_file)
    if output.exists() and output.samefile(examples_file):
        raise InputError("is the examples file", at=output, cure="give the pattern its own name")
    learned = learn(examples, [open_page(source) for source in page_sources(samples)])
    learned.pattern.save(output)
    click.echo(learned.report(), err=True)
    click.echo(f"Wrote {output}.", err=True)
