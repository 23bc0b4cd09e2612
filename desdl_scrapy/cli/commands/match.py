"""`desdl match`."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

import click

from desdl_scrapy.cli.options import (
    database_option,
    forget_option,
    not_same_option,
    open_database,
    output_option,
    same_option,
)
from desdl_scrapy.errors import InputError

if TYPE_CHECKING:
    from desdl_scrapy.prices.matching import Decision, Offer

Pairs = Sequence[tuple[str, str]]


@click.command("match")
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option("--on", metavar="A,B", required=True, help="The columns that name a product.")
@click.option("--by", metavar="COLUMN", default="", help="The column that names an offer's shop.")
@click.option(
    "--min-score", type=click.FloatRange(0, 1), help="The lowest score to accept. Default: 0.3."
)
@click.option("--many", is_flag=True, help="Let a group hold several offers of one shop.")
@click.option("--unmatched", is_flag=True, help="Also give the offers that match nothing.")
@same_option
@not_same_option
@forget_option
@output_option
@database_option
def command(
    sources: Sequence[str],
    on: str,
    by: str,
    min_score: float | None,
    many: bool,
    unmatched: bool,
    same: Pairs,
    not_same: Pairs,
    forget: Pairs,
    output: Path | None,
    db: str | None,
) -> None:
    """Find the same product in different shops.

    A SOURCE is a file of objects or a stored table. Each is a shop, as is each site within one.
    An OFFER is the _offer of a member of a group. Decisions are kept in the database.
    """
    from desdl_scrapy.cli.output import emit
    from desdl_scrapy.cli.sources import open_source
    from desdl_scrapy.prices.matching import MIN_SCORE, Decision, match, read_offers
    from desdl_scrapy.prices.matching.decisions import renamed_shops
    from desdl_scrapy.tables.columns import parse_names
    from desdl_scrapy.tables.repository import format_of

    if output:
        format_of(output)  # a wrong suffix is reported before the work, not after it
    with ExitStack() as stack:
        repositories = [stack.enter_context(open_source(each, db)) for each in sources]
        if len({each.name for each in repositories}) < len(sources):
            for repository, source in zip(repositories, sources, strict=True):
                repository.name = source  # as with north/offers.csv and south/offers.csv
        offers = read_offers(repositories, parse_names(on)[0], by)
    if len(sources) == 1 and len({offer.shop for offer in offers}) == 1:
        cure = "add another source, or name the column that holds the shop with --by"
        raise InputError("these are the offers of one shop", at=sources[0], cure=cure)

    made = [Decision(*pair, True) for pair in same] + [Decision(*pair, False) for pair in not_same]
    _check_decisions(made, offers)
    min_score = MIN_SCORE if min_score is None else min_score
    decisions = _decisions(db, made, forget)
    for shop in renamed_shops(decisions, (offer.key for offer in offers)):
        click.echo(
            f"Decisions about the shop {shop} are not applied, as no shop here has that name; "
            "if its file was renamed, give it the old name again.",
            err=True,
        )
    groups = match(offers, decisions, min_score=min_score, many=many)
    matched = [group for group in groups if len(group.members) > 1]
    emit((group.as_object() for group in (groups if unmatched else matched)), output)
    click.echo(
        f"Offers: {len(offers):,}. Groups: {len(matched):,}, of which "
        f"{sum(group.is_doubtful for group in matched):,} doubtful. "
        f"Unmatched: {len(groups) - len(matched):,}.",
        err=True,
    )


def _check_decisions(made: Sequence["Decision"], offers: Sequence["Offer"]) -> None:
    keys = {offer.key for offer in offers}
    for decision in made:
        for key in sorted({decision.one, decision.other} - keys):
            cure = "copy the _offer of a member, which --unmatched shows for every offer"
            raise InputError(f"no offer has the key {key!r}", cure=cure)
        if decision.one == decision.other:
            raise InputError(f"{decision.one} is given twice", cure="name two offers")


def _decisions(db: str | None, made: Sequence["Decision"], forgotten: Pairs) -> list["Decision"]:
    """The stored decisions, after these changes. Only a new decision creates a database."""
    if db == "none":
        return list(made)
    from desdl_scrapy.prices.decisions import forget_decision, read_decisions, record_decisions
    from desdl_scrapy.store.errors import NothingStoredError

    try:
        database = open_database(db, create=bool(made))
    except NothingStoredError:
        return []
    with database:
        for pair in forgotten:
            forget_decision(database, *pair)
        if made:
            record_decisions(database, made)
        return read_decisions(database)
