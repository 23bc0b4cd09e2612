"""What deploy/Dockerfile builds, made in a folder, with no container engine and no network."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sysconfig
import tomllib
import venv
from importlib.metadata import distribution
from pathlib import Path

from packaging.requirements import Requirement

from tests.support import ROOT, require

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
SOURCES = ("pyproject.toml", "README.md", ".gitignore", "scrapy.cfg")
SOURCE_FOLDERS = ("desdl_scrapy", "deploy", "patterns", "pipelines")
SECRET = "left-in-the-env-file"


class Image:
    """Carries out the Dockerfile's instructions, with `root` in place of /.

    Its Python has only the libraries that pyproject.toml declares, linked from the one that runs
    the tests. pip then installs our package, and fails if a requirement is not met.
    """

    def __init__(self, root):
        self.root, self.venv = root, root / "venv"
        self.env = {"PATH": f"{self.venv}/bin:/usr/bin:/bin:/usr/sbin", "HOME": str(root)}
        self._copy_source()
        self._make_python()
        text = (ROOT / "deploy/Dockerfile").read_text().replace("\\\n", " ")
        for line in filter(None, re.sub(r"(?m)^#.*", "", text).splitlines()):
            instruction, _, rest = line.partition(" ")
            getattr(self, f"_{instruction.lower()}")(rest)

    def path(self, absolute):
        return self.root / absolute.lstrip("/")

    def _from(self, name):
        assert re.match(r"python:([\d.]+)-", name)[1] in PROJECT["project"]["requires-python"]

    def _run(self, command):
        command = command.removeprefix("--mount=target=/source")
        if command.startswith("apt-get"):  # only simulated: it would change this machine
            [install] = [each for each in command.split("&&") if "apt-get install" in each]
            require(shutil.which("apt-get"), "apt-get")
            command = f"{install} --simulate"
        elif command.startswith("useradd"):
            self.user = command.split()[-1]
            self.path(f"/home/{self.user}").mkdir(parents=True)
            return
        else:
            assert "pip install" in command, f"teach this test to run: {command}"
        env = self.env | {
            "PYTHONPATH": str(self.root / "build"),
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_NO_INDEX": "1",
            "PIP_NO_BUILD_ISOLATION": "0",  # to pip, 0 means that there is no isolation
        }
        command = command.replace("/source", str(self.path("/source")))
        done = subprocess.run(["sh", "-c", command], env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr

    def _copy(self, paths):
        source, target = paths.split()
        self.path(target).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(self.path("/source") / source, self.path(target))

    def _user(self, name):
        assert name == self.user

    def _workdir(self, folder):
        assert self.path(folder).is_dir()
        self.workdir = folder

    def _env(self, pairs):
        self.env |= dict(pair.split("=", 1) for pair in shlex.split(pairs))

    def _expose(self, port):
        assert f"http_port = {port}" in self.path("/etc/scrapyd/scrapyd.conf").read_text()

    def _cmd(self, words):
        self.command = json.loads(words)

    def _copy_source(self):
        source = self.path("/source")
        for name in SOURCE_FOLDERS:
            shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("*.whl"))
        for name in SOURCES:
            shutil.copy(ROOT / name, source)
        (source / "deploy/.env").write_text(f"SCRAPYD_PASSWORD={SECRET}\n")

    def _make_python(self):
        venv.create(self.venv, symlinks=True)
        self.packages = Path(sysconfig.get_path("purelib", vars={"base": self.venv}))
        extras = PROJECT["project"]["optional-dependencies"]
        declared = [*PROJECT["project"]["dependencies"], *extras["cluster"], *extras["postgresql"]]
        _link(_needed(PROJECT["build-system"]["requires"]), self.root / "build")
        _link(libraries := _needed([*declared, "pip"]), self.packages)
        for entry in (e for each in libraries for e in each.entry_points):
            if entry.group == "console_scripts":
                call = f"import sys, {entry.module}; sys.exit({entry.module}.{entry.attr}())"
                (script := self.venv / "bin" / entry.name).write_text(
                    f"#!{self.venv}/bin/python\n{call}\n"
                )
                script.chmod(0o755)


def _needed(requirements):
    """The installed distributions that these requirements bring, ours aside."""
    found, waiting = {}, [(Requirement(each), "") for each in requirements]
    while waiting:
        wanted, extra = waiting.pop()
        is_wanted = not wanted.marker or wanted.marker.evaluate({"extra": extra})
        if is_wanted and wanted.name != PROJECT["project"]["name"]:
            library = distribution(wanted.name)
            for each in {"", *wanted.extras}:
                if (library.name, each) not in found:
                    found[library.name, each] = library
                    waiting += [(Requirement(more), each) for more in library.requires or ()]
    return [library for (_, extra), library in found.items() if not extra]


def _link(libraries, folder):
    folder.mkdir(exist_ok=True)
    tops = {file.parts[0]: each for each in libraries for file in each.files}
    for top in tops.keys() - {"..", "__pycache__"}:
        (folder / top).symlink_to(tops[top].locate_file(top))
