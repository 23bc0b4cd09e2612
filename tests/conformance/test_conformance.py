"""Each black-box case, through the real command. `python run.py` runs them without pytest."""

import sys
import threading
from pathlib import Path

import pytest

from tests.support import BIN

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE))  # the cases import `kit` by its bare name

import run  # noqa: E402

CASES = run.load_cases(HERE / "cases")


@pytest.mark.parametrize("label", CASES)
def test_case(label, request):
    in_browser = label.startswith("browser/") or 'BROWSER="always"' in CASES[label].script
    if in_browser or label == "paper/figure-5":
        request.getfixturevalue("chromium")
    assert run.run_case([str(BIN / "desdl")], CASES[label], threading.Event()) == []
