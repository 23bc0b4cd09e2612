"""A run's health check, against the last good run of the same site and parameters."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from itertools import islice

from sqlalchemy import Connection

from desdl_scrapy.script.syntax import Extract, Script, Var, fold, outputs, walk
from desdl_scrapy.store.database import Database
from desdl_scrapy.store.reading import read_objects
from desdl_scrapy.store.runs import Run, list_runs
from desdl_scrapy.tables.scheme import Object
from desdl_scrapy.wrapper.fit import Memory
from desdl_scrapy.wrapper.health import Finding, Profile, compare

_OBJECTS_COMPARED = 1000


def check_health(
    database: Database,
    connection: Connection,
    script: Script,
    run: Run,
    tally: Counter[str],
    *,
    is_cut: bool,
) -> list[Finding]:
    good = _baseline(connection, run)
    now, before = Profile(tally), Profile(good.report.get("tally", {}) if good else {})
    if good and good.script_hash != run.script_hash:
        _forget_what_was_removed(before, script)
    is_whole = not (is_cut or tally["failed"] > tally["gone"] or tally["forbidden"])
    findings = list(compare(now, before, is_whole=is_whole))
    for table in {table for _, table in now.sources.keys() & before.sources.keys()}:
        findings += _displacements(database, run, table)
    return findings


def _baseline(connection: Connection, run: Run) -> Run | None:
    """A trial on a few pages is published too, but a whole run says more of what is normal."""
    same = (each for each in list_runs(connection, run.site) if each.scope == run.scope)
    published = sorted((each for each in same if each.publication), key=_newest_first)
    whole = (each for each in published if each.accepted or not each.limited)
    return next(whole, published[0] if published else None)


def _newest_first(run: Run) -> int:
    return -(run.publication or 0)


def _forget_what_was_removed(profile: Profile, script: Script) -> None:
    """What the user has taken out of the script is not missing from the site."""
    names = {step.name for step in script.steps() if isinstance(step, Var)}
    for step in script.steps():
        if isinstance(step, Extract):
            names.update(each.name for variant in step.pattern.scheme.variants for each in variant)
    sources = {
        (fold(service.name), getattr(step, "table", None) or script.name)
        for service in script.services.values()
        for step in walk(service.body)
        if outputs(step)
    }
    for key in profile.sources.keys() - sources:
        del profile.sources[key]
    for source in profile.sources.values():
        for column in list(source.shapes):
            if column not in names and column.partition(".")[0] not in names:
                del source.shapes[column]


def _displacements(database: Database, run: Run, table: str) -> Iterator[Finding]:
    """Two columns of one shape that have changed places keep their fill rates too."""

    def sample(found_by: int | None) -> list[Object]:
        with closing(read_objects(database, table, run=found_by, site=run.site)) as objects:
            return list(islice(objects, _OBJECTS_COMPARED))

    for column, url in Memory(sample(None)).displaced_columns(sample(run.id)).items():
        yield Finding(table, column, "it holds another column's values", url)
