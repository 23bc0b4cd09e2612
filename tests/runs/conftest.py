import pytest

from tests.runs.harness import Harvester


@pytest.fixture(autouse=True)
def quick_turns(monkeypatch):
    monkeypatch.setattr("desdl_scrapy.runs.worker.POLL_SECONDS", 0.005)


@pytest.fixture
def harvester(tmp_path):
    return Harvester(f"sqlite:///{tmp_path / 'harvest.db'}", tmp_path)
