import json

from tests.support import Reply, json_lines, plain
from tests.wrapper.bootstrap.shop import catalogue, listings, only
from tests.wrapper.bootstrap.test_redesigns import CARDS

PRODUCTS = catalogue(12)
OBJECTS = only(PRODUCTS, "name", "maker", "price")


def lay_out(folder, objects=OBJECTS[::2]):
    (folder / "pages").mkdir()
    for number, page in enumerate(listings(PRODUCTS, CARDS)):
        (folder / "pages" / f"{number}.html").write_text(page.body)
    (folder / "old.jsonl").write_text("".join(json.dumps(each) + "\n" for each in objects))


def test_it_writes_a_pattern_and_the_examples_that_teach_it_again(desdl, tmp_path):
    lay_out(tmp_path, [{**each, "weight": "2 kg"} for each in OBJECTS[::2]])
    done = desdl("bootstrap", "old.jsonl", "pages", "-o", "out/shop.oep.json")
    assert (done.returncode, done.stdout) == (0, "")
    assert done.stderr.splitlines() == [
        "Recognised 6 objects on 2 pages. Confidence by column:",
        "  name    1.00  the same as the source's in 6 rows",
        "  maker   1.00  the same as the source's in 6 rows",
        "  price   1.00  the same as the source's in 6 rows",
        "  weight  -     not found, and has no rule",
        "Wrote out/shop.oep.json, and the examples that taught it to out/shop.generated.json.",
    ]
    assert plain(json_lines(desdl("extract", "out/shop.oep.json", "pages").stdout)) == OBJECTS
    desdl("learn", "out/shop.generated.json", "-o", "again.oep.json")
    assert plain(json_lines(desdl("extract", "again.oep.json", "pages").stdout)) == OBJECTS


def test_the_source_may_be_a_stored_table_and_the_pages_may_be_fetched(desdl, serve, tmp_path):
    objects = [{**each, "name": each["name"].replace("a", "ä")} for each in PRODUCTS]
    lay_out(tmp_path, only(objects[::2], "name", "maker", "price"))
    [page] = listings(objects, CARDS, size=12)
    headers = {"Content-Type": "text/html; charset=macintosh"}
    site = serve({"/": Reply(page.body.encode("mac-roman"), headers=headers)})
    desdl("store", "old.jsonl", "--table", "shop")
    done = desdl("bootstrap", "shop", site.url, "-o", "shop.oep.json")
    assert done.returncode == 0, done.stderr
    desdl("learn", "shop.generated.json", "-o", "again.oep.json")
    found = json_lines(desdl("extract", "again.oep.json", "shop.generated-pages").stdout)
    assert plain(found) == only(objects, "name", "maker", "price")


def test_with_too_little_overlap_it_says_so_and_writes_nothing(desdl, tmp_path):
    lay_out(tmp_path, [{"name": "Quince Jelly", "maker": "Farthing", "price": 3.2}])
    done = desdl("bootstrap", "old.jsonl", "pages", "-o", "shop.oep.json")
    assert done.returncode == 1
    assert "too little overlap with the source (none of its 1 object recognised)" in done.stderr
    assert sorted(each.name for each in tmp_path.iterdir()) == ["old.jsonl", "pages"]


def test_it_does_not_write_over_its_source(desdl, tmp_path):
    lay_out(tmp_path)
    done = desdl("bootstrap", "old.jsonl", "pages", "-o", "old.jsonl")
    assert done.returncode == 2
    assert json_lines((tmp_path / "old.jsonl").read_text()) == OBJECTS[::2]
