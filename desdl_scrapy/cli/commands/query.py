"""`desdl query`."""

from pathlib import Path

import click

from desdl_scrapy.cli.options import bom_option, database_option, output_option

_OPERATORS = ("where", "project", "nest", "unnest")


class _InGivenOrder(click.Command):
    """Click gathers values by option, which loses the order between the options."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        given = self.make_parser(ctx).parse_args(list(args))[2]
        rest = super().parse_args(ctx, args)
        values = {flag: iter(ctx.params.pop(flag, None) or ()) for flag in _OPERATORS}
        flags = [each.name for each in given if each.name in values]
        ctx.params["steps"] = [(flag, next(values[flag])) for flag in flags]
        return rest


@click.command(
    "query",
    cls=_InGivenOrder,
    epilog="""\b
Example:
  desdl query shop.jsonl --where "Authors ~ 'Grisham' and Price < 10" \\
      --project Title,BookType --nest BookType""",
)
@click.argument("source", metavar="REPOSITORY|TABLE")
@click.option(
    "--where",
    metavar="CONDITION",
    multiple=True,
    help="Keep the rows that pass. Has = != < <= > >= ~ exists() and, or, not.",
)
@click.option("--project", metavar="A,B", multiple=True, help="Keep these columns.")
@click.option(
    "--nest",
    metavar="A[,B=NAME]",
    multiple=True,
    help="Gather a column into a list, or several into an inner table.",
)
@click.option("--unnest", metavar="A", multiple=True, help="Spread a list or table over rows.")
@click.option("--skeleton", is_flag=True, help="Show the result's scheme, not its objects.")
@output_option
@bom_option
@database_option
def command(
    source: str,
    steps: list[tuple[str, str]],
    skeleton: bool,
    output: Path | None,
    bom: bool,
    db: str | None,
) -> None:
    """Query a file of objects or a stored table.

    Operators apply in the order given, at any depth, and may be repeated. With none, all the
    objects are shown or written. A REPOSITORY of - is JSON on standard input.
    """
    from desdl_scrapy.cli.output import emit, emit_skeleton
    from desdl_scrapy.cli.sources import open_source
    from desdl_scrapy.tables.query import parse_operator, run_query

    if skeleton and output:
        raise click.UsageError("--skeleton is printed, not written with -o; redirect it with >")
    operators = [parse_operator(flag, argument) for flag, argument in steps]
    with open_source(source, db) as repository:
        result = run_query(repository, operators)
        if skeleton:
            emit_skeleton(result.scheme)
        else:
            emit(result, output, bom=bom)
