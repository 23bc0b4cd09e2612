import sys
from contextlib import ExitStack

import pytest

from tests.cluster.shop import Project, Shop


@pytest.fixture
def open_shop():
    with ExitStack() as shops:
        yield lambda *arguments, **options: shops.enter_context(Shop(*arguments, **options))


@pytest.fixture
def project(tmp_path):
    with Project(tmp_path, f"sqlite:///{tmp_path / 'harvest.db'}") as project:
        yield project


@pytest.fixture
def postgres_project(tmp_path, postgres_url):
    with Project(tmp_path, postgres_url) as project:
        yield project


@pytest.fixture
def any_project(tmp_path, database_url):
    """On each kind of database."""
    with Project(tmp_path, database_url) as project:
        yield project


@pytest.fixture
def inside(project, monkeypatch):
    """The project, as the current folder of this process. It has no settings module to import."""
    project.write("scrapy.cfg", "")
    monkeypatch.chdir(project.folder)
    monkeypatch.setattr(sys, "path", sys.path[:])
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for name in (
        "DESDL_DB",
        "DESDL_SLOTS",
        "DESDL_WEBHOOK",
        "SCRAPYD_USERNAME",
        "SCRAPYD_PASSWORD",
    ):
        monkeypatch.delenv(name, raising=False)
    return project
