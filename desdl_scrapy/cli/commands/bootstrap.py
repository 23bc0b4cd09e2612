"""`desdl bootstrap`."""

import gc
from pathlib import Path

import click

from desdl_scrapy.cli.options import database_option, pattern_option


@click.command("bootstrap")
@click.argument("source", metavar="REPOSITORY|TABLE")
@click.argument("samples", metavar="PAGE...", nargs=-1, required=True)
@pattern_option
@database_option
def command(source: str, samples: tuple[str, ...], output: Path, db: str | None) -> None:
    """Learn a pattern with no examples, from objects that the pages share with a source.

    The source is an earlier harvest of the same site, or one of another site of the same kind.
    Each PAGE is a file, a folder of pages, or a URL. The examples that were chosen are written
    beside the pattern, as NAME.generated.json.
    """
    from desdl_scrapy.cli.pages import open_page, page_sources
    from desdl_scrapy.cli.sources import open_source
    from desdl_scrapy.errors import InputError
    from desdl_scrapy.wrapper.bootstrap import bootstrap, sample

    name = output.name.removesuffix(".json").removesuffix(".oep")
    examples_file = output.with_name(f"{name}.generated.json")
    gc.set_threshold(200_000)  # the indexes of pages are many small objects, and all are kept
    sources = page_sources(samples)
    taken = {Path(each).resolve() for each in (source, *sources)}
    for path in (output, examples_file):
        if path.resolve() in taken:
            raise InputError("would be written over", at=path, cure="give the output its own name")
    with open_source(source, db) as repository:
        result = bootstrap(repository, sample(sources, open_page), scheme=repository.scheme)
    result.save_examples(examples_file)
    result.pattern.save(output)
    click.echo(result.report(), err=True)
    click.echo(f"Wrote {output}, and the examples that taught it to {examples_file}.", err=True)
