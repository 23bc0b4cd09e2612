import shutil

import pytest

from tests.support import FAST, ROOT, json_lines, plain


class Project:
    """A user's project in the test's folder, with one site named shop."""

    def __init__(self, folder, desdl):
        self.folder = folder
        self.desdl = desdl
        self.site = folder / "patterns/shop"
        self.site.mkdir(parents=True)
        (folder / "pipelines").mkdir()
        (folder / "pipelines/__init__.py").touch()
        for name in ("scrapy.cfg", "pipelines/settings.py"):
            shutil.copy(ROOT / name, folder / name)

    def script(self, url, start, more="", root=""):
        (self.site / "site.desdl").write_text(
            f'<DESDL {root}>\n<INIT SERVICE="Start" URL="{url}"/>\n'
            f'<SERVICE NAME="Start">{start}</SERVICE>\n{more}\n</DESDL>'
        )

    def run(self, *arguments, status=0, **options):
        done = self.desdl("run", "shop", *FAST, *arguments, **options)
        assert (done.returncode, "Traceback" in done.stderr) == (status, False), done.stderr
        return done.stderr

    def stored(self, *command):
        done = self.desdl(*(command or ("export", "shop")))
        assert done.returncode == 0, done.stderr
        return json_lines(done.stdout)

    def records(self):
        return sorted(plain(self.stored()), key=str)


@pytest.fixture
def project(tmp_path, desdl):
    return Project(tmp_path, desdl)
