"""Runs the tests of the interface's scripts that need no browser."""

import shutil
import subprocess
from pathlib import Path

from tests.support import require


def test_the_documents_rules_hold():
    node = require(shutil.which("node"), "Node.js on PATH")
    tests = Path(__file__).with_name("document.test.mjs")
    done = subprocess.run([node, "--test", tests], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout
