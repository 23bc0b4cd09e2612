import gc
import shutil
import signal
from contextlib import ExitStack
from functools import partial

import pytest
from hypothesis import settings

from desdl_scrapy.store.database import Database
from desdl_scrapy.web.browser.chromium import PROGRAMS
from tests.postgres import Postgres
from tests.support import Site, require, run_program

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# A shell ignores SIGINT in its background jobs, and their children inherit that, so no command that
# a test starts would hear Ctrl-C. A signal that has a handler is reset in a child.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_modifyitems(items):
    for item in items:
        if "postgresql" in item.name or {"chromium", "postgres", "desdl", "serve"}.intersection(
            item.fixturenames
        ):
            item.add_marker("slow")


def pytest_collection_finish():
    """Or a tenth of the time goes into searching the imported modules for garbage."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture
def desdl(tmp_path):
    """Runs the real command in the test's folder."""
    return partial(run_program, "desdl", cwd=tmp_path)


@pytest.fixture
def serve():
    """Starts a `Site` that lasts as long as the test."""
    with ExitStack() as sites:
        yield lambda pages: sites.enter_context(Site(pages))


@pytest.fixture(scope="session")
def chromium():
    """The path of the browser."""
    return require(next(filter(None, map(shutil.which, PROGRAMS)), None), "Chromium on PATH")


@pytest.fixture(scope="session")
def postgres():
    """The server that tests share. One that stops a server starts a `Postgres` of its own."""
    with Postgres() as server:
        yield server


@pytest.fixture
def postgres_url(postgres):
    return postgres.create_database()


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path):
    """An empty database of each kind."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'harvest.db'}"
    return request.getfixturevalue("postgres_url")


@pytest.fixture
def db(database_url):
    """An empty, open database of each kind."""
    with Database(database_url) as database:
        yield database
