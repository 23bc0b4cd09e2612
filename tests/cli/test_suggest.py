import json

import pytest

from tests.support import json_lines

ROWS = "".join(f"<tr><td>{name}<td>${n}.50" for n, name in enumerate(["Pine", "Mist", "Dune"], 1))
PAGE = f"<table><tr><th>Name<th>Price{ROWS}</table><a href=?page=2>Next</a>"
OBJECTS = [
    {"name": name, "price": f"${n}.50"} for n, name in enumerate(["Pine", "Mist", "Dune"], 1)
]


def test_json_has_the_objects_their_types_and_the_next_page(desdl, tmp_path):
    (tmp_path / "teas.html").write_text(PAGE)
    done = desdl("suggest", "teas.html", "--url", "https://shop.example/teas", "--json")
    assert json.loads(done.stdout) == {
        "kind": "listing",
        "objects": OBJECTS,
        "types": {"name": "text", "price": "price"},
        "spare": [],
        "next": "https://shop.example/teas?page=2",
    }


def test_an_address_is_fetched_and_its_next_page_is_only_named(desdl, serve):
    site = serve({"/teas": PAGE})
    done = desdl("suggest", f"{site.url}/teas")
    assert json_lines(done.stdout) == OBJECTS
    assert (done.stderr, site.targets) == (f"Next page: {site.url}/teas?page=2\n", ["/teas"])


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["gone.html"], "there is no such file"),
        (["."], "is a folder"),
        (["teas.html", "--url", "shop.example"], "is not a whole address"),
    ],
)
def test_bad_input_is_named(desdl, tmp_path, arguments, said):
    (tmp_path / "teas.html").write_text(PAGE)
    done = desdl("suggest", *arguments)
    assert (done.returncode, said in done.stderr) == (2, True)
