"""Spares a FOREACH the rows that it has already read, on a page that grows with each click."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping

from desdl_scrapy.page.paths import Path
from desdl_scrapy.script.effects import Call, Effect, Output
from desdl_scrapy.script.liveness import Needs
from desdl_scrapy.script.syntax import Emit, ForEach, If, Invoke, Service, Var, fold, reads, walk
from desdl_scrapy.script.targets import Fetch


class Rounds:
    """The rounds of a page's last state. One that would only give the same again is left out."""

    def __init__(self) -> None:
        self.left_out: list[Output] = []  # what those of this state gave when they were run
        self._before: dict[Hashable, list[list[Output]]] = {}
        self._now: dict[Hashable, list[list[Output]]] = defaultdict(list)

    def begin_state(self) -> None:
        self._before, self._now, self.left_out = self._now, defaultdict(list), []

    def unless_repeated(self, name: Hashable, effects: Iterable[Effect]) -> Iterator[Effect]:
        """A round's effects, which are not even computed if the last state had the same round.

        Each earlier round stands for one, so a new row that looks like an old one is still read.
        """
        if earlier := self._before.get(name):
            self._now[name].append(outputs := earlier.pop())
            self.left_out += outputs
            return
        outputs, is_plain = [], True
        for effect in effects:
            if isinstance(effect, Output):
                outputs.append(effect)
            else:  # a form or a click depends on the page around the row
                target = effect.target if isinstance(effect, Call) else None
                is_plain &= isinstance(target, Fetch) and not target.is_form
            yield effect
        if is_plain:
            self._now[name].append(outputs)


def row_loops(service: Service, needs: Mapping[str, Needs]) -> dict[ForEach, set[str]]:
    """The loops that look no further than their row, each with the variables that it reads."""
    loops = (step for step in walk(service.body) if isinstance(step, ForEach) and not step.into)
    found = ((loop, _variables_read(loop, service, needs)) for loop in loops)
    return {loop: names for loop, names in found if names is not None}


def _variables_read(loop: ForEach, service: Service, needs: Mapping[str, Needs]) -> set[str] | None:
    """None if the loop does more than read its row, output it and follow its links."""
    bound = {fold(step.name) for step in loop.body if isinstance(step, Var)}
    read: set[str] = set()
    for step in walk(loop.body):
        source: object = None
        match step:
            case Var() if step.source is not None:
                source = step.source
            case If():
                source = step.test
            case Emit():
                pass
            case Invoke(service=str(name), desdlets=(), repeat=False) if fold(name) != fold(
                service.name
            ):
                source = step.target
                read.update(needs[fold(name)].read)
            case _:
                return None
        read.update(reads(step))
        # A variable from outside may hold nodes, from which a path could go anywhere.
        if isinstance(source, Path) and not (
            source.stays_inside and bound.issuperset(map(fold, source.variables))
        ):
            return None
    return set(map(fold, read))
