import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions

from tests.support import ROOT


def normal(requirement):
    return re.sub(r"[-_.]+", "-", re.match(r"[\w.-]+", requirement)[0]).lower()


def imported_packages():
    for file in (ROOT / "desdl_scrapy").rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (each.name.partition(".")[0] for each in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.partition(".")[0]


def test_every_library_that_is_imported_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = [
        each
        for name, extra in project["optional-dependencies"].items()
        for each in extra
        if name != "dev"
    ]
    declared = set(map(normal, project["dependencies"] + extras))
    installed = packages_distributions()
    libraries = (
        (set(imported_packages()) & installed.keys()) - sys.stdlib_module_names - {"desdl_scrapy"}
    )
    assert "scrapy" in libraries
    assert [each for each in libraries if not declared & set(map(normal, installed[each]))] == []
