"""What goes into an egg, and where it is sent."""

import configparser
import shutil
import sys
from io import BytesIO
from zipfile import ZipFile

import pytest

from desdl_scrapy.cluster.egg import build_egg
from desdl_scrapy.cluster.nodes import NodeError
from desdl_scrapy.cluster.scrapyd import Scrapyd
from desdl_scrapy.cluster.targets import find_targets
from desdl_scrapy.cluster.unpacking import settings_of_egg
from desdl_scrapy.errors import InputError
from tests.cluster.shop import SCRIPT, SETTINGS
from tests.support import ROOT


def script(head="", url="http://127.0.0.1"):
    return SCRIPT.format(name="shop", url=url, attributes="", head=head, invoke="")


def packed():
    names = ZipFile(BytesIO(build_egg("1"))).namelist()
    return [name for name in names if name.startswith(("patterns", "pipelines"))]


def test_an_egg_has_what_a_run_needs_and_no_recording_sample_or_hidden_file(inside):
    inside.add_site(script())
    for name in ["urls.txt", "recorded/index.json", "expected.jsonl", "pages/one.HTML", ".env"]:
        inside.write(f"patterns/shop/{name}", "")
    for name in ["rates.csv", "__pycache__/settings.pyc", ".env"]:
        inside.write(f"pipelines/{name}", "")
    assert packed() == [
        "pipelines/__init__.py",
        "pipelines/rates.csv",
        "pipelines/settings.py",
        "patterns/shop/site.desdl",
        "patterns/shop/urls.txt",
    ]


def test_a_site_that_starts_from_a_file_takes_its_pages_along(inside):
    inside.add_site(script(url="start.html").replace(".html/", ".html"))
    inside.write("patterns/shop/start.html", "")
    assert "patterns/shop/start.html" in packed()


def test_a_secret_with_a_default_is_refused(inside):
    inside.add_site(script('<PARAM NAME="key" SECRET="true" DEFAULT="hush"/>'))
    with pytest.raises(InputError, match=r"site.desdl:4: the DEFAULT of the secret key would"):
        build_egg("1")


def test_a_database_password_is_refused_only_if_it_is_written_in_the_settings(project):
    project.add_site(script())
    url = "postgresql://desdl:hush@127.0.0.1/harvest"
    project.write("pipelines/settings.py", f"{SETTINGS}DESDL_DB = {url!r}")
    refused = project.run("deploy", "--egg", "one.egg")
    project.write("pipelines/settings.py", "import os\nDESDL_DB = os.environ['URL']")
    project.run("deploy", "--egg", "two.egg", URL=url).succeeds()

    assert refused.returncode == 2
    assert "settings.py: the database's password would travel in the egg" in refused.said
    assert [file.name for file in project.folder.glob("*.egg")] == ["two.egg"]


def test_an_egg_unpacks_beside_itself_and_clears_away_deleted_versions(inside):
    inside.add_site(script())
    (eggs := inside.folder / "eggs").mkdir()
    (eggs / "1.egg").write_bytes(build_egg("1"))
    settings_of_egg(str(eggs / "1.egg/entry.py"), None)
    shutil.move(eggs / "1.egg", eggs / "2.egg")

    settings = settings_of_egg(str(eggs / "2.egg/entry.py"), None)

    [folder] = eggs.glob("*.unpacked")
    assert (settings["DESDL_PATTERNS"], sys.path[0]) == (str(folder / "patterns"), str(folder))
    assert (folder / "patterns/shop/site.desdl").read_text() == script()


def test_targets_share_the_deploy_section_and_take_a_password_from_the_environment(
    inside, monkeypatch
):
    monkeypatch.setenv("SCRAPYD_PASSWORD", "from-env")
    config = """[deploy]
project = shops
username = ann
[deploy:one]
url = http://127.0.0.1:6800/
[Deploy: two]
url = https://bo:p%40ss@127.0.0.1/scrapyd/
"""
    inside.write("scrapy.cfg", config)
    assert find_targets() == [
        Scrapyd("one", "http://127.0.0.1:6800", "shops", ("ann", "from-env")),
        Scrapyd("two", "https://127.0.0.1/scrapyd", "shops", ("bo", "p@ss")),
    ]


@pytest.mark.parametrize("line", ["", "url = 127.0.0.1:6800", "url = http://127.0.0.1:port"])
def test_a_target_without_a_usable_url_is_named(inside, line):
    inside.write("scrapy.cfg", f"[deploy:one]\n{line}")
    with pytest.raises(InputError, match="the target one has no url that can be used"):
        find_targets()


@pytest.mark.parametrize("page", ["<h1>Welcome</h1>", "[]", '{"status": "ok"}'])
def test_a_server_that_is_not_scrapyd_is_told_from_one(inside, serve, page):
    with pytest.raises(NodeError, match="does not answer as Scrapyd does"):
        Scrapyd("one", serve({"*": page}).url, "shops").status()


def test_the_shipped_scrapyd_configuration_is_on_loopback_and_has_only_scrapyds_own_keys():
    from scrapyd.config import Config

    (shipped := configparser.ConfigParser()).read(ROOT / "deploy/scrapyd.conf")
    assert shipped["scrapyd"]["bind_address"] == "127.0.0.1"
    assert set(shipped["scrapyd"]) <= set(dict(Config().items("scrapyd")))
