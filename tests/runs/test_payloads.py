"""What an open run stores does not depend on Python's names, and format 1 is still read."""

import json
import zlib

from desdl_scrapy.digests import digest
from desdl_scrapy.page.locators import Likeness, Locator
from desdl_scrapy.page.page import Page
from desdl_scrapy.runs import payloads
from desdl_scrapy.runs.fingerprints import fingerprint_of
from desdl_scrapy.runs.invocations import HeldPage, PendingInvocation, Purpose, Scene, Trail
from desdl_scrapy.runs.site import Site
from desdl_scrapy.script.parser import parse_script
from desdl_scrapy.script.targets import Click, Entry, Fetch, Gesture
from desdl_scrapy.script.variables import Value

BUTTON = Locator(Likeness("button", (("id", "more"),), "More"), 0, "#more")
GESTURE = Gesture(BUTTON, (Entry(BUTTON, "x", None, (1,)),))
OLD_BUTTON = [["button", [["id", "more"]], "More"], 0, "#more"]
OLD_GESTURE = [OLD_BUTTON, [[OLD_BUTTON, "x", None, [1]]]]
VALUES = {"price": Value("Price", 1.5, True, "price", "EUR")}


def test_an_invocation_comes_back_whole_and_its_members_have_names():
    for target in (
        Fetch("http://a.test/", "POST", b"\xff=1"),
        Click("http://a.test/", GESTURE, "i", ""),
    ):
        pending = PendingInvocation("List", target, VALUES, {"referer": "r"}, "list", repeat=True)
        pending.trail, pending.held, pending.purpose = Trail(7, 2), HeldPage(0), Purpose.RETRY
        pending.meta, pending.cookies = {"mark": [1]}, {"a": "1"}
        assert payloads.read_invocation(stored := payloads.write_invocation(pending)) == pending
        assert json.loads(stored)["values"]["price"]["currency"] == "EUR"


def test_an_invocation_and_a_scene_of_format_1_are_read():
    values = {"price": ["Price", 1.5, True, "price", "EUR", None]}
    old = [True, ["List", ["http://a.test/", OLD_GESTURE, "i", ""], values, {}, "list", "", 0, 0]]
    pending = payloads.read_invocation(json.dumps(old).encode())
    assert (pending.target.gesture, pending.values, pending.held) == (GESTURE, VALUES, HeldPage(0))

    old = [["<p>\xe9", False, "http://a.test/", "text/html"], [OLD_GESTURE], {"n": 2}, None]
    for stored in (
        zlib.compress(json.dumps(old).encode()),
        payloads.write_scene(Scene(Page(b"<p>\xe9"), (GESTURE,), {"n": 2})),
    ):
        scene = payloads.read_scene(stored)
        assert (scene.document.body, scene.gestures, scene.given) == (
            b"<p>\xe9",
            (GESTURE,),
            {"n": 2},
        )


def test_a_fingerprint_is_the_one_that_format_1_stored(tmp_path):
    text = b"""<DESDL><INIT SERVICE="List" URL="http://a.test/"/>
        <SERVICE NAME="List"><EMIT/></SERVICE></DESDL>"""
    site = Site(parse_script(text, tmp_path / "a.desdl"), {})
    pending = PendingInvocation("List", Fetch("http://a.test/"), VALUES)
    assert digest(*fingerprint_of(site, pending)) == "df73c5d380c9b37414476fd6c61f15d2"
