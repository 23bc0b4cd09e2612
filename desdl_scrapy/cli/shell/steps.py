"""Runs the steps that are typed, as the one service of a script, on the shell's page."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from desdl_scrapy.page.page import Page
from desdl_scrapy.runs.site import Site
from desdl_scrapy.script.effects import Call, Failure, Output
from desdl_scrapy.script.interpreter import Interpreter
from desdl_scrapy.script.markup import Tag, new_tag, parse_markup
from desdl_scrapy.script.parser import counts_from_zero, script_from_tags
from desdl_scrapy.script.syntax import Extract, Step
from desdl_scrapy.script.targets import Target
from desdl_scrapy.script.variables import Item, record_of
from desdl_scrapy.tables.scheme import Object

_SERVICE = "Page"
_TARGETS = {"URL", "PATH", "SCROLL"}


@dataclass
class Findings:
    records: list[Object] = field(default_factory=list)
    targets: list[Target] = field(default_factory=list)
    last_found: Sequence[Item] = ()  # by the last path or query


class Steps:
    """Variables and filled controls last until `forget`, since their steps are run again."""

    def __init__(self, site: Site | None) -> None:
        self._site = site
        self._file = Path(site.script.at.file if site else "shell")
        own = parse_markup(self._file.read_bytes(), "") if site else new_tag("DESDL")
        self._params = own.inside("PARAM")
        self._habits = {"INDEX": "0" if counts_from_zero(own) else "1"}
        if noise := own.optional("STRIP"):
            self._habits["STRIP"] = noise
        self._bindings: list[Tag] = []
        self._fills: list[Tag] = []

    def forget(self) -> None:
        self._bindings, self._fills = [], []

    def query(self, language: str, source: str, page: Page) -> Sequence[Item]:
        """`language` is the attribute of a VAR that takes it."""
        step = new_tag("VAR", NAME="this query", LIST="true", **{language: source})
        return self._run([step], page).last_found

    def take(self, step: Tag, page: Page) -> Findings:
        for each in _with_inner(step):
            if each.name == "INVOKE" and each.attributes.keys() & _TARGETS:
                each.attributes["SERVICE"] = _SERVICE
            each.attributes.pop("DESDLET", None)  # a user's code may have effects
        if step.name == "FORMPARAM":
            self._run([step, new_tag("INVOKE", SERVICE=_SERVICE, PATH="/*[false()]")], page)
            self._fills.append(step)
            return Findings()
        if step.name == "INVOKE":
            fills, self._fills = self._fills, []
            return self._run([*fills, step], page)
        if name := step.optional("NAME" if step.name == "VAR" else "INTO"):
            findings = self._run([step, new_tag("EMIT")], page)
            self._bindings.append(step)
            findings.records = [_only(name, each) for each in findings.records]
            return findings
        return self._run([step], page)

    def _run(self, steps: list[Tag], page: Page) -> Findings:
        start = new_tag("INIT", SERVICE=_SERVICE, URL="https://unused.invalid/")
        service = new_tag("SERVICE", *self._bindings, *steps, NAME=_SERVICE)
        root = new_tag("DESDL", *self._params, start, service, **self._habits)
        script, findings = script_from_tags(root, self._file), Findings()

        def observe(step: Step, found: Sequence[Item]) -> None:
            findings.last_found = found

        interpreter = Interpreter(script, self._site.parameters if self._site else {})
        for effect in interpreter.run(script.service(_SERVICE), page, {}, observe):
            match effect:
                case Output(step=Extract(pattern=pattern)):
                    record = record_of(effect.values)
                    findings.records += [record | each for each in pattern.extract(page)]
                case Output():
                    findings.records.append(record_of(effect.values))
                case Call() if effect.target:
                    findings.targets.append(effect.target)
                case Failure():
                    raise effect.error
        return findings


def _with_inner(tag: Tag) -> Iterator[Tag]:
    yield tag
    for child in tag.children:
        yield from _with_inner(child)


def _only(name: str, record: Object) -> Object:
    """One column, with the notes on it, such as its currency."""
    notes = {
        key: {name: note[name]} for key, note in record.items() if key[0] == "_" and name in note
    }
    return {name: record.get(name)} | notes
