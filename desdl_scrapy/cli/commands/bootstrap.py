"""`desdl bootstrap`: a pattern from known objects."""

from pathlib import Path

import click

from desdl_scrapy.cli.options import database_option


@click.command()
@click.argument("source", metavar="REPOSITORY|TABLE")
@click.argument("samples", metavar="PAGE...", nargs=-1, required=True)
@click.option(
    "-o",
    "--output",
    metavar="PATTERN",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="The pattern file to write, by convention NAME.oep.json.",
)
@click.option(
    "--examples",
    "examples_file",
    metavar="FILE",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Where to write the examples that were chosen. Default: NAME.generated.json.",
)
@database_option
def command(
    source: str, samples: tuple[str, ...], output: Path, examples_file: Path | None, db: str | None
) -> None:
    """Learn a pattern with no examples, from objects that the pages share with a source.

    The source is an earlier harvest of the same site, or one of another site of the same kind.
    Each PAGE is a file, a folder of pages, or a URL.
    """
    from desdl_scrapy.cli.sources import open_source
    from desdl_scrapy.errors import DesdlError, InputError
    from desdl_scrapy.wrapper.batch import expand, open_page
    from desdl_scrapy.wrapper.bootstrap import bootstrap

    name = output.name.removesuffix(".json").removesuffix(".oep")
    examples_file = examples_file or output.with_name(f"{name}.generated.json")
    sources = expand(samples)
    taken = {Path(each).resolve() for each in (source, *sources)}
    for path in (output, examples_file):
        if path.resolve() in taken:
            raise InputError("would be written over", at=path, cure="give the output its own name")
        taken.add(path.resolve())
    with open_source(source, db) as repository:
        pages = []
        for each in sources:
            try:
                pages.append(open_page(each))
            except DesdlError as error:
                raise type(error)(error.cause, at=each, cure=error.cure) from error
        result = bootstrap(repository, pages, scheme=repository.scheme)
    result.save_examples(examples_file)
    result.pattern.save(output)
    click.echo(result.report(), err=True)
    click.echo(f"Wrote {output}, and the examples that taught it to {examples_file}.", err=True)
