"""How a worker enters a run: it starts one, resumes one, or joins the one that it is told to."""

from sqlalchemy import Connection

from desdl_scrapy.errors import InputError
from desdl_scrapy.logs import logger
from desdl_scrapy.runs.encryption import Cipher
from desdl_scrapy.runs.options import Options
from desdl_scrapy.runs.packing import Packer
from desdl_scrapy.runs.site import Site
from desdl_scrapy.store.counts import Counts
from desdl_scrapy.store.history.runs import Run, State, get_run, start_run
from desdl_scrapy.store.locks import lock_schema
from desdl_scrapy.store.queue import invocations, open_runs
from desdl_scrapy.store.queue.workers import live_workers


def enter_run(connection: Connection, site: Site, options: Options) -> tuple[Run, Cipher]:
    script = site.script
    run = get_run(connection, options.run or _choose_run(connection, site, options), lock=True)
    if run.site == script.name and run.script_hash == open_runs.UNPINNED:
        run = open_runs.pin_run(connection, run, site.telling_parameters, script.digest)
    if (run.site, run.parameters) != (script.name, site.telling_parameters):
        raise InputError(f"run {run.id} is of another site, or has other parameters")
    if run.script_hash not in (script.digest, script.text_digest):
        cause = f"run {run.id} began with another version of this script or its patterns"
        raise InputError(cause, at=script.at.file, cure="start a new run")
    if open_run := open_runs.lock_open_run(connection, run.id):
        open_run.page_limit = options.limit or open_run.page_limit
        open_runs.save_open_run(connection, open_run)
        run = open_runs.pin_run(connection, run, run.parameters, script.digest)
        return run, Cipher.described(site.secrets, open_run.seal)
    cipher = Cipher.new(site.secrets)
    if run.state is State.RUNNING:
        added, skipped = invocations.add(
            connection, run.id, Packer(site, cipher).first(), strict=False
        )
        counts = Counts(invoked=added, skipped=skipped)
        open_runs.add_open_run(
            connection, open_runs.OpenRun(run.id, cipher.description, counts, options.limit)
        )
    return run, cipher


def _choose_run(connection: Connection, site: Site, options: Options) -> int:
    lock_schema(connection)  # of two workers that resume at once, the second joins the first
    unfinished = open_runs.unfinished_runs(connection, site.script.name, site.telling_parameters)
    if options.resume:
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
