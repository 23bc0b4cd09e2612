import subprocess
import sys

IMPORT_ALL = """
import importlib, pkgutil, sys
for folder in ("runs", "health", "prices", "store"):
    package = importlib.import_module(f"desdl_scrapy.{folder}")
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        importlib.import_module(module.name)
print(*sys.modules)
"""


def test_the_run_and_all_beneath_it_import_without_scrapy():
    command = [sys.executable, "-c", IMPORT_ALL]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert "desdl_scrapy.runs.clicks" in loaded
    assert not {"scrapy", "twisted"}.intersection(loaded)
