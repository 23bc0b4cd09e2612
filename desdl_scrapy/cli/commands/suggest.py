"""`desdl suggest`."""

import json
from pathlib import Path

import click

from desdl_scrapy.cli.options import output_option
from desdl_scrapy.errors import DesdlError, InputError


@click.command("suggest")
@click.argument("source", metavar="PAGE")
@click.option("--url", help="Where a saved page came from, for its links.")
@click.option("--json", "as_json", is_flag=True, help="Print one object, with types and next page.")
@output_option
def command(source: str, url: str | None, as_json: bool, output: Path | None) -> None:
    """Find a page's objects and its next page, with no examples.

    PAGE is a file, or an http or https URL.
    """
    from desdl_scrapy.cli.output import emit
    from desdl_scrapy.cli.pages import open_page, page_sources
    from desdl_scrapy.page import urls
    from desdl_scrapy.page.page import Page
    from desdl_scrapy.wrapper.suggest import suggest

    if as_json and output:
        raise click.UsageError("--json prints to standard output, and does not go with -o")
    if url and not urls.resolve(url):
        raise InputError("is not a whole address", at=url, cure="start --url with https://")
    if page_sources([source]) != [source]:
        raise InputError("is a folder", at=source, cure="name one page")
    page = open_page(source)
    try:
        found = suggest(Page(page.body, url, page.content_type) if url else page)
    except DesdlError as error:
        error.at = source
        raise
    if as_json:
        answer = {
            "kind": found.kind,
            "objects": found.objects(with_spares=True),
            "types": found.types,
            "spare": [column.name for column in found.columns if column.is_spare],
            "next": found.next and found.next.url,
        }
        click.echo(json.dumps(answer, ensure_ascii=False).encode())
        return
    emit(found.objects(), output)
    if not found.columns:
        click.echo(f"No objects on {source}.", err=True)
    click.echo(f"Next page: {found.next.url}" if found.next else "No next page.", err=True)
