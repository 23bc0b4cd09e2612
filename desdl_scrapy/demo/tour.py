"""`desdl demo`: harvests the demo's shops with the commands that a user would type."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from sqlalchemy import inspect

from desdl_scrapy.demo.new_project import create_project
from desdl_scrapy.demo.shops import USUAL_PORT, harbour, serve_shops
from desdl_scrapy.errors import DesdlError, InputError, PageError
from desdl_scrapy.store.database import Database
from desdl_scrapy.store.history.reading import relations
from desdl_scrapy.tables.scheme import Object

OUTPUT_FOLDER = "desdl-demo"
TABLE = "offers"
RATES = {"USD": 1, "TWD": 0.031}

_LEARN = "learn patterns/harbour/examples.json -o patterns/harbour/product.oep.json"
_SELECT = f"query {TABLE} --project name,amount -o known.jsonl"
_BOOTSTRAP = "bootstrap known.jsonl patterns/kite/pages -o patterns/kite/cards.oep.json"

_COLUMNS_SHOWN, _ROWS_SHOWN = 5, 3

# These would send the demo's data to the user's own database, project or webhook.
_USER_VARIABLES = ("DESDL_", "SCRAPY_", "PRICE_")


@dataclass(frozen=True)
class TourStep:
    purpose: str
    command: str  # what follows `desdl`


class Tour:
    """A new project, in a numbered folder of its own, whose patterns are yet to be learned."""

    def __init__(self, origin: str) -> None:
        self.folder = _new_folder(Path(OUTPUT_FOLDER))
        create_project(self.folder, demo=True)
        for pattern in self.folder.glob("patterns/*/*.oep.json"):
            pattern.unlink()
        self.no_browser = _why_no_browser()
        self._environment = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(_USER_VARIABLES) or name == "DESDL_CHROMIUM"
        } | {"DEMO_SHOPS": origin, "HARBOUR_PASSWORD": harbour.PASSWORD, "no_proxy": "127.0.0.1"}

    @property
    def steps(self) -> list[TourStep]:
        return [
            TourStep("Learn Harbour Supply's product pages from three examples", _LEARN),
            TourStep("Sign in there, search, and walk its categories and lists", "run harbour"),
            TourStep("Take the names and prices of what it sells", _SELECT),
            TourStep("Learn Kite and Cable's pages from those, with no examples", _BOOTSTRAP),
            TourStep("Read its first page", "run kite --limit 1")
            if self.no_browser
            else TourStep("Click through its pages in a browser", "run kite"),
            TourStep("Read Sky Lantern, which is in Big5, by XPath", "run lantern"),
        ]

    def run_step(self, step: TourStep) -> str:
        """Runs its command, and returns what that wrote to standard error."""
        done = subprocess.run(
            [sys.executable, "-m", "desdl_scrapy", *step.command.split()],
            cwd=self.folder,
            env=self._environment | {"PYTHONIOENCODING": "utf-8"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
        )
        if done.returncode:
            raise DesdlError(f"`desdl {step.command}` failed:\n{done.stderr.strip()}")
        return done.stderr.strip()

    def database(self) -> Database:
        return Database(str(self.folder / "harvest.db"), create=False)


@contextmanager
def shops_for_tour(port: int | None, day: int) -> Iterator[str]:
    """Serves the shops, on the usual port if it is free, so that later runs share a history."""
    with ExitStack() as stack:
        try:
            origin = stack.enter_context(serve_shops(USUAL_PORT if port is None else port, day))
        except InputError:
            if port is not None:
                raise
            origin = stack.enter_context(serve_shops(0, day))
        yield origin


def sample_relations(database: Database) -> Iterator[tuple[str, list[Object]]]:
    """For each of the table's relations, a plain SQL query and its rows."""
    names = relations(database, TABLE)
    with database.reading() as connection:
        for name in names:
            columns = (each["name"] for each in inspect(connection).get_columns(name))
            shown = [each for each in columns if not each.startswith("_")][:_COLUMNS_SHOWN]
            query = f"SELECT {', '.join(shown)} FROM {name} LIMIT {_ROWS_SHOWN}"
            yield query, [dict(row) for row in connection.exec_driver_sql(query).mappings()]


def _new_folder(parent: Path) -> Path:
    try:
        parent.mkdir(exist_ok=True)
        return next(
            folder for number in count(1) if _make_if_missing(folder := parent / str(number))
        )
    except OSError as error:
        cause = f"cannot be made a folder ({error.strerror})"
        raise InputError(cause, at=error.filename, cure="run the demo somewhere else") from error


def _make_if_missing(folder: Path) -> bool:
    try:
        folder.mkdir()
    except FileExistsError:
        return False
    return True


def _why_no_browser() -> str | None:
    from playwright.sync_api import sync_playwright

    from desdl_scrapy.web.browser.chromium import find_chromium

    with sync_playwright() as playwright:
        try:
            find_chromium(playwright.chromium)  # type: ignore[arg-type]
        except PageError as error:
            return error.cure
    return None
