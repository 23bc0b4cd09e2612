"""Versions of a site's patterns: the user's files, and the repairs that runs have made of them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from sqlalchemy import Connection, inspect, or_, select

from desdl_scrapy.errors import InputError
from desdl_scrapy.store.schema import patterns, runs


@dataclass(frozen=True)
class PatternVersion:
    site: str
    version: int
    file: str
    parent: int | None
    text: str
    run: int
    created: datetime
    note: str
    rolled_back: bool


def list_versions(connection: Connection, site: str | None = None) -> list[PatternVersion]:
    if not inspect(connection).has_table(patterns.name):  # as in a database of format 1
        return []
    query = patterns.select().order_by(patterns.c.site, patterns.c.version)
    rows = connection.execute(query if site is None else query.where(patterns.c.site == site))
    return [PatternVersion(*row) for row in rows]


def get_version(connection: Connection, site: str, version: int) -> PatternVersion:
    for each in list_versions(connection, site):
        if each.version == version:
            return each
    raise InputError(f"{site} has no pattern version {version}", cure="`desdl patterns` lists them")


def add_version(
    connection: Connection, site: str, file: str, text: str, run: int, parent: int | None, note: str
) -> PatternVersion:
    """The caller holds the schema's lock, so that two runs do not take one number."""
    number = max((each.version for each in list_versions(connection, site)), default=0) + 1
    version = PatternVersion(site, number, file, parent, text, run, datetime.now(UTC), note, False)
    connection.execute(patterns.insert().values(vars(version)))
    return version


def versions_for(
    connection: Connection, site: str, file: str, text: str, run: int
) -> list[PatternVersion]:
    """What a run extracts with, the newest first. The caller holds the schema's lock.

    A file that has been edited starts a new line. One that is a saved repair goes on with that
    repair's, which may have been learned from only some of the site's pages.
    """
    lines = _lines(connection, site, run)
    own = lines.get(file, [])
    if any(each.text == text for each in own):
        return own
    for line in lines.values():
        if any(each.text == text and each.parent for each in line):
            return line
    return [add_version(connection, site, file, text, run, None, "the file beside the script")]


def versions_known_to(connection: Connection, site: str, run: int) -> list[PatternVersion]:
    """The files that are in use, with the repairs that had been made of them by this run's end."""
    in_use = {each for line in _lines(connection, site, run).values() for each in line}
    return [each for each in in_use if each.run <= run]


def copy_versions(connection: Connection, versions: Iterable[PatternVersion], run: int) -> None:
    """Into another database, for one of its runs."""
    for each in versions:
        connection.execute(patterns.insert().values(vars(replace(each, run=run))))


def _lines(
    connection: Connection, site: str, run: int | None = None
) -> dict[str, list[PatternVersion]]:
    """For each file the version in use, then those that it repairs, back to the file itself.

    A repair counts in the run that made it, and after that only if the run was published.
    """
    counting = select(runs.c.id).where(or_(runs.c.id == run, runs.c.publication.is_not(None)))
    trusted = set(connection.scalars(counting.where(runs.c.site == site)))
    by_version: dict[int, list[PatternVersion]] = {}
    by_file: dict[str, list[PatternVersion]] = {}
    for each in list_versions(connection, site):
        if each.parent is None:
            by_version[each.version] = by_file[each.file] = [each]
        elif each.parent in by_version and each.run in trusted and not each.rolled_back:
            line = by_version[each.version] = [each, *by_version[each.parent]]
            if by_file[line[-1].file][-1] is line[-1]:
                by_file[line[-1].file] = line
    return by_file


def _in_use(connection: Connection, site: str) -> set[int]:
    return {line[0].version for line in _lines(connection, site).values()}


def roll_back(connection: Connection, site: str, version: int) -> list[int]:
    """Puts a version back in use, and returns the later repairs that this sets aside."""
    versions = {each.version: each for each in list_versions(connection, site)}
    line = [get_version(connection, site, version)]
    while line[-1].parent is not None:
        line.append(versions[line[-1].parent])
    family = {line[-1].version}
    for each in versions.values():
        if each.parent in family:
            family.add(each.version)
    later = sorted(number for number in family if number > version)
    own = patterns.update().where(patterns.c.site == site)
    kept = [each.version for each in line]
    connection.execute(own.where(patterns.c.version.in_(kept)).values(rolled_back=False))
    connection.execute(own.where(patterns.c.version.in_(later)).values(rolled_back=True))
    if version not in _in_use(connection, site):
        raise InputError(
            f"version {version} is of a file that has changed since, or of an unpublished run",
            cure=f"write it over the file, with `desdl patterns save {site} {version} -o FILE`",
        )
    return later


def describe_versions(connection: Connection) -> list[dict[str, object]]:
    versions = list_versions(connection)
    in_use = {site: _in_use(connection, site) for site in {each.site for each in versions}}
    return [
        {
            "site": each.site,
            "version": each.version,
            "file": each.file,
            "state": "in use" if each.version in in_use[each.site] else _why_unused(each),
            "run": each.run,
            "created": each.created.isoformat(timespec="seconds"),
            "note": each.note,
        }
        for each in versions
    ]


def _why_unused(version: PatternVersion) -> str:
    return "rolled back" if version.rolled_back else "old"
