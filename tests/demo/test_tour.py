import re

from tests.support import json_lines


def offers_by_shop(desdl, project):
    shops = [each["shop"] for each in json_lines(desdl("export", "offers", cwd=project).stdout)]
    return {shop: shops.count(shop) for shop in shops}


def test_the_demo_learns_crawls_stores_and_compares(desdl, tmp_path, chromium):
    earlier = tmp_path / "desdl-demo/1/harvest.db"
    earlier.parent.mkdir(parents=True)
    earlier.write_text("mine")
    done = desdl("demo", "--port", 0, env={"DESDL_DB": f"sqlite:///{tmp_path}/mine.db"})
    assert done.returncode == 0, done.stderr
    for shown in ("Collect in store", "FROM offers_delivery1", "AURELO 降噪耳機 NC-700"):
        assert shown in done.stdout
    assert "Left out" not in done.stdout
    assert [each.name for each in tmp_path.iterdir()] == ["desdl-demo"]
    assert earlier.read_text() == "mine"

    project = tmp_path / "desdl-demo/2"
    assert offers_by_shop(desdl, project) == {"harbour": 21, "kite": 21, "lantern": 21}
    products = json_lines(desdl("compare", cwd=project).stdout)
    models = [
        {re.search(r"[A-Z]{2}\d+", offer["name"].replace("-", ""))[0] for offer in each["offers"]}
        for each in products
    ]
    assert [len(each) for each in models] == [1] * 24
    assert {offer["currency"] for each in products for offer in each["offers"]} == {"USD", "TWD"}


def test_without_a_browser_it_says_what_it_left_out(desdl, tmp_path):
    nothing = {"PATH": str(tmp_path), "PLAYWRIGHT_BROWSERS_PATH": str(tmp_path)}
    done = desdl("demo", "--port", 0, env=nothing)
    assert done.returncode == 0, done.stderr
    assert "Left out: Kite and Cable's later pages" in done.stdout
    assert offers_by_shop(desdl, tmp_path / "desdl-demo/1") == {
        "harbour": 21,
        "kite": 8,
        "lantern": 21,
    }
