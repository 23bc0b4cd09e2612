"""Writes the reference pages in this folder from the code: `make docs`."""

import inspect
from collections.abc import Iterator
from pathlib import Path

import click

from desdl_scrapy.cli import main
from desdl_scrapy.crawl import addon
from desdl_scrapy.project import SITES_FOLDER
from desdl_scrapy.script.grammar import GRAMMAR, AttributeRule, ElementRule
from desdl_scrapy.script.settings import TUNING
from desdl_scrapy.store.urls import DEFAULT_FILE

NOTICE = "<!-- Made by generate.py: edit the code, and run `make docs`. -->"

# What each of our settings means. A test checks that the code has no other.
SETTINGS = {
    "The project": {
        "DESDL_DB": "The database: a file's path, or a URL.",
        "DESDL_PATTERNS": "The folder of the sites.",
        "DESDL_RATES": "What a unit of each currency is worth, for `desdl compare`.",
        "DESDL_ARCHIVE": "A folder in which each run's pages are kept, as WARC.",
    },
    "One run": {
        "DESDL_RESUME": "Go on with the site's unfinished run, as `--resume` does.",
        "DESDL_RUN": "Work on this open run, as `--join` does.",
        "DESDL_LIMIT": "Stop after so many pages, as `--limit` does.",
        "DESDL_FULL": "Fetch every page, as `--full` does.",
        "DESDL_TRACE": "Show each service, match and invocation, as `--trace` does.",
        "DESDL_RECORD": "A folder in which to record the run's pages.",
        "DESDL_REPLAY": "A folder of recorded pages, which stand in for the site.",
    },
    "What is published": {
        "DESDL_HEALTH_CHECK": "Judge each page and each run. If off, every page is believed.",
        "DESDL_GONE_AFTER": "For how many runs a doubt must last before objects are removed.",
        "DESDL_GONE_AFTER_HOURS": "How many hours those runs must span.",
        "DESDL_MAX_AGE": "After so many days, a page that seems unchanged is fetched anyway.",
    },
    "Limits": {
        "DESDL_READ_TIMEOUT": "Seconds for reading one page. 0 is no limit.",
        "DESDL_MAX_DEPTH": "How deep a crawl may go, and how many clicks one page may have.",
        "DESDL_MAX_BARREN_PAGES": "How many pages of a pager in a row may give nothing new.",
        "DESDL_MAX_RETRY_AFTER": "The longest pause that a site may ask for, in seconds.",
        "DESDL_ALLOW_PRIVATE_ADDRESSES": "Let a public site lead to a private address.",
    },
    "The browser": {
        "DESDL_CHROMIUM": "The browser's program, if it is not the one on `PATH`.",
        "DESDL_BROWSER_PAGES": "How many pages a worker may have open at once.",
        "DESDL_BROWSER_TIMEOUT": "Seconds for a `WAIT` to match.",
    },
    "Timetables and clusters": {
        "DESDL_SLOTS": "How many workers the scheduler runs at once on this machine.",
        "DESDL_WEBHOOK": "An address that is told when a scheduled run fails or is repaired.",
        "DESDL_LEASE_SECONDS": "After so long a silence, a worker's pages pass to another.",
        "DESDL_DB_RETRY_SECONDS": "How long a worker waits for a database that is away.",
    },
}
DEFAULTS = {
    **addon.MANNERS,
    **addon.LIMITS,
    "DESDL_HEALTH_CHECK": addon.ENGINE["DESDL_HEALTH_CHECK"],
    "CONCURRENT_ITEMS": addon.ENGINE["CONCURRENT_ITEMS"],
    "DESDL_DB": DEFAULT_FILE,
    "DESDL_PATTERNS": SITES_FOLDER,
    "DESDL_SLOTS": "by the number of cores",
}
FROM_ENVIRONMENT = ("DESDL_DB", "DESDL_ARCHIVE", "DESDL_CHROMIUM", "DESDL_SLOTS", "DESDL_WEBHOOK")


def pages() -> dict[Path, str]:
    made = {"commands": _commands(), "settings": _settings(), "elements": _elements()}
    return {
        Path(__file__).with_name(f"{name}.md"): "\n".join([NOTICE, *lines, ""])
        for name, lines in made.items()
    }


def _commands() -> Iterator[str]:
    yield "# Commands\n"
    yield "Each exits with 0 when all went well, 1 when something failed, and 2 for bad input.\n"
    yield "| Command | Does |\n|---|---|"
    contexts = list(_contexts(click.Context(main, info_name="desdl")))
    for each in contexts:
        link = f"[{each.command_path}](#{each.command_path.replace(' ', '-')})"
        yield f"| {link} | {each.command.get_short_help_str(200)} |"
    for each in contexts:
        yield from _command(each)


def _contexts(parent: click.Context) -> Iterator[click.Context]:
    if isinstance(group := parent.command, click.Group):
        for name in group.list_commands(parent):
            yield (own := click.Context(group.get_command(parent, name), parent, name))
            yield from _contexts(own)


def _command(context: click.Context) -> Iterator[str]:
    command, name = context.command, context.command_path
    yield f"\n## {name}\n"
    yield f"```text\n{name} {' '.join(command.collect_usage_pieces(context))}\n```\n"
    yield inspect.cleandoc(command.help or "")
    options = [each for each in command.params if isinstance(each, click.Option)]
    if options:
        yield "\n| Option | Meaning |\n|---|---|"
    for option in options:
        spelling = option.get_help_record(context)[0].replace("|", "\\|")
        yield f"| `{spelling}` | {option.help}{' It must be given.' * option.required} |"


def _settings() -> Iterator[str]:
    yield "# Settings\n"
    yield "Give a setting with `-s NAME=VALUE`, in a script's `SETTING`, or in the project's"
    yield "pipelines/settings.py. The first of those that names it wins.\n"
    yield f"These may also be environment variables: {_listed(FROM_ENVIRONMENT)}."
    for heading, meanings in SETTINGS.items():
        yield f"\n## {heading}\n\n| Setting | Default | Meaning |\n|---|---|---|"
        for name, meaning in meanings.items():
            yield f"| `{name}` | {DEFAULTS.get(name, '')} | {meaning} |"
    yield "\n## Scrapy's settings\n"
    yield "They work as usual. These have other defaults for a script than for a spider:\n"
    yield "| Setting | Default |\n|---|---|"
    for name in sorted(name for name in DEFAULTS if not name.startswith("DESDL_")):
        yield f"| `{name}` | `{DEFAULTS[name]}` |"
    yield "\n## What a script may set\n"
    yield "A `SETTING` may name only these, so that a script never loads code or names a file.\n"
    yield "| Settings | Value |\n|---|---|"
    for kind in dict.fromkeys(wanted for wanted, _ in TUNING.values()):
        yield f"| {_listed(tuple(name for name in TUNING if TUNING[name][0] == kind))} | {kind} |"


def _elements() -> Iterator[str]:
    yield "# The elements of DESDL\n"
    yield "[The DESDL language](../language.md) explains them, with examples."
    for key, rule in GRAMMAR.items():
        yield f"\n## {rule.tag}{'' if key == rule.tag else ' around INIT'}\n"
        yield " ".join([rule.meaning, *_constraints(rule)])
        yield "\n| Attribute | Meaning |\n|---|---|"
        yield from map(_row, rule.attributes)


def _constraints(rule: ElementRule) -> list[str]:
    sentences = {
        "It has at least one of": () if rule.any_of == rule.exclusive else rule.any_of,
        f"It has {'' if rule.any_of == rule.exclusive else 'at most '}one of": rule.exclusive,
        "It may hold": tuple(GRAMMAR[key].tag for key in rule.children),
    }
    return [f"{start} {_listed(names)}." for start, names in sentences.items() if names]


def _row(rule: AttributeRule) -> str:
    notes = {
        f"One of {_listed(rule.choices)}.": rule.choices,
        f"It goes with `{rule.needs}`.": rule.needs,
        "It must be given.": rule.is_required,
    }
    meaning = " ".join([rule.meaning, *(note for note, applies in notes.items() if applies)])
    return f"| `{rule.name}` | {meaning} |"


def _listed(names: tuple[str, ...]) -> str:
    return ", ".join(f"`{name}`" for name in names)


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
