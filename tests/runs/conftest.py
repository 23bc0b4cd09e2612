import pytest

from tests.runs.harness import Harvester


@pytest.fixture
def harvester(tmp_path):
    return Harvester(f"sqlite:///{tmp_path / 'harvest.db'}", tmp_path)
