"""For the person writing a script: what each path matched, and where each page led."""

from collections.abc import Sequence

from desdl_scrapy.logs import NOTICE, logger, printable
from desdl_scrapy.page.page import Page
from desdl_scrapy.page.paths import Css, Path
from desdl_scrapy.script.effects import Call, Effect, Failure, Output
from desdl_scrapy.script.interpreter import Observer
from desdl_scrapy.script.secrets import Secrets
from desdl_scrapy.script.syntax import Extract, Script, Service, Step, Var
from desdl_scrapy.script.targets import Click, Fetch
from desdl_scrapy.script.variables import Item, item_text
from desdl_scrapy.store.counts import Counts

_SAMPLES, _SAMPLE_LENGTH = 3, 60


class Tracer:
    """Always counts the paths that match; with `--trace` it also logs each step."""

    def __init__(self, script: Script, secrets: Secrets, *, verbose: bool) -> None:
        self._secrets = secrets
        self._verbose = verbose
        self._numbers = _step_numbers(script)

    def observer(self, counts: Counts, service: Service, page: Page) -> Observer:
        self._say(f"{service.name} reads {page.url}")

        def observe(step: Step, found: Sequence[Item]) -> None:
            self.count(counts, step, has_matched=bool(found))
            if self._verbose:
                # Masked before it is cut, or half of a secret would get through.
                texts = (self._secrets.redact(item_text(each)) for each in found[:_SAMPLES])
                samples = ", ".join(repr(text[:_SAMPLE_LENGTH]) for text in texts)
                matched = f"{len(found)}: {samples}" if found else "nothing"
                self._say(f"  line {step.at.line}: {_describe(step)} matched {matched}")

        return observe

    def count(self, counts: Counts, step: Step, *, has_matched: bool) -> None:
        if number := self._numbers.get(step):
            (counts.matched if has_matched else counts.missed)[number] += 1

    def effect(self, effect: Effect) -> None:
        if not self._verbose:
            return
        match effect:
            case Failure():
                self._say(f"  fails: {effect.error}")
                return
            case Output(step=Extract(file=file)):
                action = f"extracts with {file}"
            case Output():
                action = f"outputs {', '.join(value.name for value in effect.values)}"
            case Call(target=Fetch(method=method, url=url)):
                action = f"invokes {effect.service} on {method} {url}"
            case Call(target=Click(gesture=gesture)):
                action = f"invokes {effect.service} by a click on {gesture.element.css}"
            case Call():
                action = f"calls {' '.join(effect.step.desdlets)}"
        self._say(f"  line {effect.step.at.line}: {action}")

    def _say(self, line: str) -> None:
        if self._verbose:
            logger.log(NOTICE, "%s", printable(self._secrets.redact(line)))


def unmatched_paths(script: Script, counts: Counts) -> list[str]:
    return [
        f"{step.at}: {_describe(step)} never matched, in {counts.missed[number]:,} "
        + ("try" if counts.missed[number] == 1 else "tries")
        for step, number in _step_numbers(script).items()
        if counts.missed[number] and not counts.matched[number]
    ]


def _step_numbers(script: Script) -> dict[Step, str]:
    return {
        step: str(number)
        for number, step in enumerate(script.steps())
        if _path_of(step) or isinstance(step, Extract) or (isinstance(step, Var) and step.json)
    }


def _path_of(step: Step) -> Path | Css | None:
    parts = (getattr(step, name, None) for name in ("source", "target", "path"))
    return next((part for part in parts if isinstance(part, Path | Css)), None)


def _describe(step: Step) -> str:
    if isinstance(step, Var):
        parts = [step.source, step.json and step.json.expression, step.regex and step.regex.pattern]
        return f"{step.name} ({' then '.join(str(part) for part in parts if part)})"
    subject = step.file if isinstance(step, Extract) else _path_of(step)
    return f"{type(step).__name__.upper()} {subject}"
