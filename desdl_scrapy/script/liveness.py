"""Which inherited variables matter to a service: those that it, or one further on, may read or
output before they are bound again. Two invocations that agree on these give the same records."""

from collections.abc import Iterator
from dataclasses import dataclass

from desdl_scrapy.script.loops import NumberRange
from desdl_scrapy.script.syntax import (
    BUILT_IN_DESDLETS,
    Block,
    Emit,
    ForEach,
    If,
    Invoke,
    Script,
    Service,
    Step,
    Var,
    binds,
    fold,
    outputs,
    reads,
    walk,
)
from desdl_scrapy.script.template import Template

Names = frozenset[str]


@dataclass(frozen=True)
class Needs:
    read: Names = frozenset()
    # Whole records hold every variable but these. None: there are no such records.
    output_except: Names | None = None

    def matters(self, name: str, is_column: bool) -> bool:
        is_output = self.output_except is not None and name not in self.output_except
        return name in self.read or (is_column and is_output)

    def after_binding(self, bound: Names) -> "Needs":
        excepted = None if self.output_except is None else self.output_except | bound
        return Needs(self.read - bound, excepted)

    def __or__(self, other: "Needs") -> "Needs":
        if self.output_except is None or other.output_except is None:
            excepted = other.output_except if self.output_except is None else self.output_except
        else:
            excepted = self.output_except & other.output_except
        return Needs(self.read | other.read, excepted)


def iterated_in(service: Service) -> set[Var | str]:
    """The VARs that a FOREACH runs over, which are no columns; and the inherited ones, by name."""
    iterated: set[Var | str] = set()

    def visit(block: Block, bindings: dict[str, list[Var | str]]) -> None:
        for step in block:
            match step:
                case Var():
                    bindings[fold(step.name)] = [step]
                case ForEach():
                    if isinstance(step.source, str):
                        iterated.update(bindings.get(fold(step.source), [fold(step.source)]))
                    visit(step.body, dict(bindings))
                case If():
                    visit(step.body, if_true := dict(bindings))
                    for name, each in if_true.items():
                        bindings[name] = list({*bindings.get(name, [name]), *each})

    visit(service.body, {})
    return iterated


def service_needs(script: Script) -> dict[str, Needs]:
    """Services invoke one another in cycles, so this goes round until nothing is added."""
    needs = {
        name: Needs(frozenset(map(fold, service.wait.variables if service.wait else ())))
        for name, service in script.services.items()
    }
    while True:
        grown = {
            name: needs[name] | _of_block(service.body, needs)
            for name, service in script.services.items()
        }
        if grown == needs:
            return needs
        needs = grown


def _of_block(block: Block, services: dict[str, Needs]) -> Needs:
    needs = Needs()
    for step in reversed(block):
        if name := binds(step):
            needs = needs.after_binding(frozenset({fold(name)}))
        needs |= _of_step(step, services)
    return needs


def _of_step(step: Step, services: dict[str, Needs]) -> Needs:
    sees_all = outputs(step) and not (isinstance(step, Emit) and step.variables)
    if isinstance(step, Invoke):
        sees_all |= not set(map(fold, step.desdlets)) <= BUILT_IN_DESDLETS
    needs = Needs(frozenset(map(fold, reads(step))), frozenset() if sees_all else None)
    if isinstance(step, ForEach) and isinstance(step.source, NumberRange):
        number = frozenset({fold(step.source.name)})
        return needs | _of_block(step.body, services).after_binding(number)
    if isinstance(step, ForEach | If):
        return needs | _of_block(step.body, services)
    if isinstance(step, Invoke) and step.service:
        return needs | services[fold(step.service)]
    return needs


def cursors_in(service: Service) -> Iterator[tuple[Invoke, frozenset[str]]]:
    """For each INVOKE of its own service by URL: the variables of its request that only lead on.

    They are bound anew on every page, after its last record and its last call of another service.
    """
    cursors: set[str] = set()
    for step in service.body:
        if isinstance(step, Var):
            cursors.add(fold(step.name))
        for inner in walk((step,)):
            is_pager = isinstance(inner, Invoke) and fold(inner.service or "") == fold(service.name)
            if outputs(inner) or (isinstance(inner, Invoke) and not is_pager):
                cursors.clear()
            elif isinstance(inner, Invoke) and isinstance(inner.target, Template):
                sent = (*inner.target.variables, *inner.request.body_variables)
                yield inner, frozenset(cursors.intersection(map(fold, sent)))
