"""Reads what is typed into the shell, and prints the answers."""

import json
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from desdl_scrapy.cli.shell.browsing import Browsing
from desdl_scrapy.cli.shell.steps import Findings, Steps
from desdl_scrapy.errors import DesdlError, InputError, Location, PageError
from desdl_scrapy.files import is_file
from desdl_scrapy.logs import printable
from desdl_scrapy.page import urls
from desdl_scrapy.page.tree import Element
from desdl_scrapy.script.markup import parse_markup
from desdl_scrapy.script.targets import Fetch, Target
from desdl_scrapy.script.variables import Item, item_text
from desdl_scrapy.words import plural

HELP = """\
//h1                    an XPath; on a JSON page, a JMESPath such as items[0].name
css .price              a CSS selector
json items[0].name      a JMESPath
html //h1               the markup of what an XPath finds
<VAR NAME="A" …/>       any step of a service. A variable lasts as long as the page
<INVOKE PATH="//a"/>    goes there, with the controls that FORMPARAMs have filled
open ADDRESS            another page, in the same session
quit                    or Ctrl-D"""

_MOST_SHOWN, _LONGEST_SHOWN = 20, 200  # on a terminal
_COMMAND = re.compile(r"(?s)(css|json|html|open)\s+(\S.*)")
_LANGUAGES = {"css": "CSS", "json": "JSON"}
_TAG = re.compile(r"""<!--.*?-->|<(/?)(?:"[^"]*"|'[^']*'|[^'">])*?(/?)>""", re.DOTALL)


class Dialogue:
    def __init__(self, browsing: Browsing, steps: Steps) -> None:
        self._browsing = browsing
        self._steps = steps
        self._is_terminal = sys.stdin.isatty()

    def run(self) -> bool:
        """Answers until the input ends. False if it was not typed, and had an error."""
        has_failed = False
        self._note_page()
        if self._is_terminal:
            with suppress(ImportError):  # Windows edits a line by itself
                import readline  # noqa: F401 (it gives `input` a history)
            self._note("Type a path, a step such as <VAR …/>, or help.")
        for entry in self._entries():
            try:
                self._answer(entry)
            except DesdlError as error:
                error.at = None if isinstance(error.at, Location) else error.at
                self._note(f"ERROR: {error}")
                has_failed = True
            except KeyboardInterrupt:
                if not self._is_terminal:
                    raise
                self._note("Interrupted")
        return self._is_terminal or not has_failed

    def _entries(self) -> Iterator[str]:
        """An element goes on over several lines, until it is closed or a line is blank."""
        entry = ""
        while True:
            try:
                line = input(("...... " if entry else "desdl> ") if self._is_terminal else "")
            except EOFError:
                yield from filter(None, [entry])
                return
            except KeyboardInterrupt:
                if not self._is_terminal:
                    raise
                entry = ""
                print()
                continue
            entry = f"{entry}\n{line}".strip().removeprefix("\ufeff")
            if entry in ("quit", "exit"):
                return
            if entry and not (line.strip() and _is_unclosed(entry)):
                yield entry
                entry = ""

    def _answer(self, entry: str) -> None:
        page = self._browsing.page
        command, rest = found.groups() if (found := _COMMAND.match(entry)) else ("", entry)
        if entry in ("help", "?"):
            print(HELP)
        elif entry.startswith("<"):
            self._take_steps(entry)
        elif command == "open":
            if (url := page.resolve(rest)) is None:
                raise InputError(f"{rest} is not an address")
            self._browsing.open(url)
            self._note_page()
        else:
            is_json = not command and page.is_json and not entry.startswith(("/", "$"))
            language = "JSON" if is_json else _LANGUAGES.get(command, "PATH")
            items = self._steps.query(language, rest, page)
            self._show([_describe(each, as_markup=command == "html") for each in items], "match")

    def _take_steps(self, entry: str) -> None:
        for step in parse_markup(f"<SERVICE>{entry}\n</SERVICE>".encode(), "shell").children:
            findings = self._steps.take(step, self._browsing.page)
            if step.name == "INVOKE":
                if not findings.targets:
                    raise PageError("it leads nowhere from this page")
                self._browsing.follow(findings.targets[0])
                self._note_page()
            elif step.name != "FORMPARAM":
                self._show_findings(findings)

    def _show_findings(self, findings: Findings) -> None:
        records = self._browsing.redact(findings.records)
        if records or not findings.targets:
            self._show([json.dumps(each, ensure_ascii=False) for each in records], "record")
        if findings.targets:
            self._show(list(map(_describe_target, findings.targets)), "invocation")

    def _show(self, lines: Sequence[str], noun: str) -> None:
        is_cut = sys.stdout.isatty() and len(lines) > 1
        for line in lines[:_MOST_SHOWN] if is_cut else lines:
            text = printable(self._browsing.redact(line))  # masked before it is cut
            print(text[:_LONGEST_SHOWN] + "…" if is_cut and len(text) > _LONGEST_SHOWN else text)
        if len(lines) != 1:
            self._note(f"({_count(len(lines), noun)})")

    def _note_page(self) -> None:
        self._steps.forget()
        page, status = self._browsing.page, self._browsing.status
        self._note(f"At {page.url}" + (f" ({status})" if status else ""))

    def _note(self, text: str) -> None:
        sys.stdout.flush()
        print(printable(self._browsing.redact(text)), file=sys.stderr)


def first_address(source: str) -> str:
    """The address that a URL|FILE argument names."""
    if not re.match(r"(?i)https?://|file:", source):
        if not is_file(Path(source)):
            raise InputError(
                "there is no such file", at=source, cure="start an address with https://"
            )
        return Path(source).resolve().as_uri()
    if (url := urls.resolve(source)) is None:
        raise InputError("it is not an address", at=source)
    return url


def _is_unclosed(entry: str) -> bool:
    if not entry.startswith("<"):
        return False
    tags = [each for each in _TAG.finditer(entry) if not each[0].startswith("<!")]
    depth = sum(-1 if each[1] else not each[2] for each in tags)
    return depth > 0 or not entry.endswith(">")


def _count(number: int, noun: str) -> str:
    return f"{number:,} matches" if noun == "match" else plural(number, noun)


def _describe(item: Item, *, as_markup: bool) -> str:
    return item.html if as_markup and isinstance(item, Element) else item_text(item)


def _describe_target(target: Target) -> str:
    if isinstance(target, Fetch):
        return f"{target.method} {target.url}"
    return f"a click on {target.gesture.element.css}"
