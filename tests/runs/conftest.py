from functools import cache

import pytest

from desdl_scrapy.store.database import Database
from tests.runs.harness import Harvester


@pytest.fixture(autouse=True)
def quick_turns(monkeypatch):
    monkeypatch.setattr("desdl_scrapy.runs.worker.POLL_SECONDS", 0.005)


@pytest.fixture
def harvester(tmp_path, monkeypatch):
    # A test's runs share one engine, or much of their time would go into compiling SQL again.
    opened = cache(Database)
    monkeypatch.setattr("desdl_scrapy.runs.queue.Database", opened)
    monkeypatch.setattr("tests.runs.harness.Database", opened)
    return Harvester(f"sqlite:///{tmp_path / 'harvest.db'}", tmp_path)
