"""How a worker enters a run: it starts one, resumes one, or joins the one that it is told to."""

from collections import Counter
from dataclasses import dataclass

from scrapy.settings import BaseSettings
from sqlalchemy import Connection

from desdl_scrapy.crawl.logs import logger
from desdl_scrapy.crawl.settling import Settler
from desdl_scrapy.errors import InputError
from desdl_scrapy.runs.encryption import Seal
from desdl_scrapy.runs.site import Site
from desdl_scrapy.store.database import lock_schema
from desdl_scrapy.store.history.runs import Run, State, get_run, start_run
from desdl_scrapy.store.queue import invocations, open_runs
from desdl_scrapy.store.queue.workers import live_workers


@dataclass(frozen=True)
class Membership:
    run: Run
    seal: Seal


def enter_run(connection: Connection, site: Site, settings: BaseSettings) -> Membership:
    run = get_run(connection, _choose_run(connection, site, settings), lock=True)
    if run.site == site.script.name and run.script_hash == open_runs.UNPINNED:
        run = open_runs.pin_run(connection, run, site.telling_parameters, site.script.digest)
    if (run.site, run.parameters) != (site.script.name, site.telling_parameters):
        raise InputError(f"run {run.id} is of another site, or has other parameters")
    if run.script_hash != site.script.digest:
        raise InputError(
            f"run {run.id} began with another version of this script or its patterns",
            at=site.script.at.file,
            cure="start a new run",
        )
    limit = _whole_number(settings, "DESDL_LIMIT")
    if crawl := open_runs.read_crawl(connection, run.id):
        crawl.page_limit = limit or crawl.page_limit
        open_runs.save_crawl(connection, crawl)
        return Membership(run, Seal.described(site.secrets, crawl.seal))
    seal = Seal.new(site.secrets)
    if run.state is State.RUNNING:
        first = Settler(site, seal, settings).first()
        added, skipped = invocations.add(connection, run.id, first, strict=False)
        tally = Counter(invoked=added, skipped=skipped)
        open_runs.open_crawl(connection, open_runs.Crawl(run.id, seal.description, tally, limit))
    return Membership(run, seal)


def _choose_run(connection: Connection, site: Site, settings: BaseSettings) -> int:
    if named := _whole_number(settings, "DESDL_RUN"):
        return named
    lock_schema(connection)  # of two workers that resume at once, the second joins the first
    unfinished = open_runs.unfinished_runs(connection, site.script.name, site.telling_parameters)
    if settings.getbool("DESDL_RESUME"):
        if unfinished:
            return unfinished[0].id
        logger.warning("There is no unfinished run to resume, so a new one starts")
    elif unfinished and live_workers(connection, unfinished[0].id):
        logger.warning(
            "Run %s is under way, and a new one starts; --resume would join it", unfinished[0].id
        )
    elif unfinished:
        logger.warning(
            "Run %s is unfinished, and a new one starts; --resume would go on with it",
            unfinished[0].id,
        )
    return start_run(connection, site.script.name, site.telling_parameters, site.script.digest).id


def _whole_number(settings: BaseSettings, name: str) -> int | None:
    value = str(settings.get(name) or "")
    if value and not value.isdecimal():
        raise InputError(f'{name} cannot be "{value}"', cure="give a whole number")
    return int(value) if value else None
