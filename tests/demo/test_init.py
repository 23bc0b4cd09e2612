import subprocess
import sys
import tarfile
import zipfile

from desdl_scrapy.demo.new_project import create_project
from tests.support import ROOT, environment, json_lines, plain


def contents(folder):
    files = (each for each in folder.rglob("*") if each.is_file())
    return {str(each.relative_to(folder)): each.read_bytes() for each in files}


def test_a_new_project_runs_offline_and_passes_its_own_test(desdl, tmp_path):
    project = tmp_path / "my harvests"
    assert "cd 'my harvests'" in desdl("init", project.name).stderr
    assert {each.name for each in project.iterdir()} == {
        ".gitignore",
        "scrapy.cfg",
        "patterns",
        "pipelines",
        "deploy",
        "desdl.xsd",
    }
    assert desdl("run", "example", cwd=project).returncode == 0
    walks = plain(json_lines(desdl("export", "example", cwd=project).stdout))
    assert walks[2:] == [{"walk": "Mill Lane", "kilometres": 7.2, "sights": ["Water wheel"]}]
    assert "ok, 3 records" in desdl("test", cwd=project).stderr


def test_a_projects_own_pipelines_outrank_those_of_an_editable_install(desdl, tmp_path):
    create_project(tmp_path)
    with (tmp_path / "pipelines/settings.py").open("a") as settings:
        settings.write('DESDL_DB = "sqlite:///mine.db"\n')
    assert "mine.db: no harvest is stored here" in desdl("export").stderr


def test_nothing_is_overwritten(desdl, tmp_path):
    (tmp_path / "scrapy.cfg").write_text("mine")
    assert "Kept scrapy.cfg" in desdl("init", ".").stderr
    before = contents(tmp_path)
    assert "Nothing was changed" in desdl("init", ".").stderr
    assert contents(tmp_path) == before
    assert before["scrapy.cfg"] == b"mine"


def test_a_file_in_the_way_is_named(desdl, tmp_path):
    (tmp_path / "pipelines").write_text("mine")
    done = desdl("init", ".")
    assert done.returncode == 2
    assert done.stderr.startswith("pipelines: cannot be made a folder")


def test_a_wheel_built_from_the_sdist_lays_out_the_same_project(tmp_path):
    def build(target, source):
        command = [sys.executable, "-m", "hatchling", "build", "-t", target]
        subprocess.run([*command, "-d", tmp_path / target], cwd=source, check=True)
        return next((tmp_path / target).iterdir())

    with tarfile.open(build("sdist", ROOT)) as sdist:
        sdist.extractall(tmp_path / "source", filter="data")
    with zipfile.ZipFile(build("wheel", next((tmp_path / "source").iterdir()))) as wheel:
        wheel.extractall(installed := tmp_path / "installed")
    assert not {"patterns", "pipelines", "deploy"} & {each.name for each in installed.iterdir()}
    for demo in (False, True):
        expected, made = tmp_path / f"expected-{demo}", tmp_path / f"made-{demo}"
        create_project(expected, demo=demo)
        command = [sys.executable, "-m", "desdl_scrapy", "init", made, *["--demo"] * demo]
        subprocess.run(command, cwd=installed, env=environment(), check=True)
        assert contents(made) == contents(expected)
