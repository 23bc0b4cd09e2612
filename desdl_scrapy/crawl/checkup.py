"""A run's health check, against the last good run of the same site and parameters."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from itertools import islice

from sqlalchemy import Connection

from desdl_scrapy.health.findings import Finding, compare
from desdl_scrapy.health.fit import Memory
from desdl_scrapy.health.profiles import Profile
from desdl_scrapy.script.syntax import Emit, Extract, Script, Var, fold, outputs, walk
from desdl_scrapy.store.database import Database
from desdl_scrapy.store.history.reach import count_unreached
from desdl_scrapy.store.history.reading import read_objects
from desdl_scrapy.store.history.runs import Run, list_runs
from desdl_scrapy.tables.scheme import Object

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
    now, before = Profile(tally), _baseline(connection, script, run)
    findings = list(compare(now, before, count_unreached(connection, run), is_cut=is_cut))
    for table in sorted({table for _, table in now.sources.keys() & before.sources.keys()}):
        findings += _displacements(database, run, table)
    return findings


def _baseline(connection: Connection, script: Script, run: Run) -> Profile:
    """A trial or an outage is published too, but says what is normal only if it saw enough."""
    same = (each for each in list_runs(connection, run.site) if each.scope == run.scope)
    since_whole = []
    for each in sorted(same, key=lambda each: each.publication or 0, reverse=True):
        if each.publication:
            tally = Counter(each.report.get("tally", {}))
            since_whole.append(profile := Profile(tally))
            if each.script_hash != run.script_hash:
                _forget_what_was_removed(profile, script)
            if each.accepted or not (each.limited or _has_failures(tally)):
                break
    baseline = Profile({})
    for profile in reversed(since_whole):
        baseline = profile if profile.covers(baseline) else baseline
    return baseline


def _has_failures(tally: Counter[str]) -> bool:
    return tally["failed"] > tally["gone"]


def _forget_what_was_removed(profile: Profile, script: Script) -> None:
    """What the user has taken out of the script is not missing from the site."""
    variables = {step.name for step in script.steps() if isinstance(step, Var)}
    names: dict[tuple[str, str], set[str]] = defaultdict(set)
    for service in script.services.values():
        for step in filter(outputs, walk(service.body)):
            own = names[fold(service.name), script.table_of(step)]
            own.update((step.variables if isinstance(step, Emit) else None) or variables)
            if isinstance(step, Extract):
                own.update(each.name for row in step.pattern.scheme.variants for each in row)
    for key, source in list(profile.sources.items()):
        if key not in names:
            del profile.sources[key]
            continue
        for column in list(source.shapes):
            if names[key].isdisjoint((column, column.partition(".")[0])):
                del source.shapes[column]


def _displacements(database: Database, run: Run, table: str) -> Iterator[Finding]:
    """Two columns of one shape that have changed places keep their fill rates too."""

    def sample(found_by: int | None) -> list[Object]:
        with closing(read_objects(database, table, run=found_by, site=run.site)) as objects:
            return list(islice(objects, _OBJECTS_COMPARED))

    for column, url in Memory(sample(None)).displaced_columns(sample(run.id)).items():
        yield Finding(table, column, "it holds another column's values", url)
