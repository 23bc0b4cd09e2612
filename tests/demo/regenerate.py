"""Remakes all that is derived in patterns/: sample pages, patterns and recordings.

Run `python -m tests.demo.regenerate` after a change to the shops, the scripts or a stored format.
"""

import subprocess
import sys
import tempfile
from http.cookiejar import CookieJar
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

from desdl_scrapy.demo.shops import USUAL_PORT, harbour, serve_shops
from tests.support import ROOT, environment

SAMPLES = {
    "lantern/pages/list.html": "/lantern/list.asp?id=headphones",
    "harbour/pages/1001.html": "/harbour/product/1001",
    "harbour/pages/1014.html": "/harbour/product/1014",
    "harbour/pages/1017.html": "/harbour/product/1017",
    "kite/pages/1.html": "/kite/",
    "kite/pages/2.html": "/kite/?page=2",
}


def sample_pages(origin):
    browser = build_opener(ProxyHandler({}), HTTPCookieProcessor(CookieJar()))
    form = f"member={harbour.MEMBER}&password={harbour.PASSWORD}&token={harbour.TOKEN}"
    browser.open(f"{origin}/harbour/", form.encode()).close()
    return {
        ROOT / "patterns" / file: browser.open(origin + path).read()
        for file, path in SAMPLES.items()
    }


def main():
    with serve_shops(USUAL_PORT) as origin, tempfile.TemporaryDirectory() as scratch:
        for file, page in sample_pages(origin).items():
            file.parent.mkdir(exist_ok=True)
            file.write_bytes(page)
        env = environment(
            DEMO_SHOPS=origin, HARBOUR_PASSWORD=harbour.PASSWORD, DESDL_DB=f"{scratch}/harvest.db"
        )
        for command in (
            "learn patterns/harbour/examples.json -o patterns/harbour/product.oep.json",
            "run harbour",
            f"query offers --project name,amount -o {scratch}/known.jsonl",
            f"bootstrap {scratch}/known.jsonl patterns/kite/pages -o patterns/kite/cards.oep.json",
            "test --record kite",
            "test --record harbour -a search=wireless",
            "test --record lantern",
        ):
            arguments = [sys.executable, "-m", "desdl_scrapy", *command.split()]
            subprocess.run(arguments, cwd=ROOT, env=env, check=True)


if __name__ == "__main__":
    main()
