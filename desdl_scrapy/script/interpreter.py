"""Runs one service on one page: a page and variables in; records and invocations out."""

import pathlib
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from desdl_scrapy.digests import digest
from desdl_scrapy.errors import PageError
from desdl_scrapy.page.forms import Fill
from desdl_scrapy.page.link_headers import linked_addresses
from desdl_scrapy.page.page import Page
from desdl_scrapy.page.paths import Computed, Path, Snippet
from desdl_scrapy.page.tree import Element
from desdl_scrapy.script.effects import (
    Call,
    Effect,
    Failure,
    GonePageError,
    MissingValueError,
    Output,
    RejectedPageError,
    Start,
)
from desdl_scrapy.script.liveness import cursors_in, iterated_in, service_needs
from desdl_scrapy.script.loops import FileRows, NumberRange, TableReader, TableRows, file_objects
from desdl_scrapy.script.navigation import Navigator
from desdl_scrapy.script.rounds import Rounds, row_loops
from desdl_scrapy.script.scope import Scope
from desdl_scrapy.script.syntax import (
    Block,
    Emit,
    Extract,
    ForEach,
    FormParam,
    If,
    Init,
    Invoke,
    Reject,
    ResponseHeader,
    Script,
    Service,
    Step,
    Var,
    fold,
)
from desdl_scrapy.script.targets import Fetch, Target
from desdl_scrapy.script.template import Template
from desdl_scrapy.script.variables import (
    Item,
    JsonElement,
    Selection,
    Value,
    Variable,
    content_of,
    first_address,
    first_text,
    holds_number,
    item_text,
    record_of,
    refine,
)
from desdl_scrapy.tables.scheme import Object

# Told what each path, selector or JSON query found, and of each IF that was false.
Observer = Callable[[Step, Sequence[Item]], None]


class Interpreter:
    def __init__(
        self, script: Script, parameters: Mapping[str, str], tables: TableReader = lambda _: ()
    ) -> None:
        self.script = script
        self.tables = tables
        self.parameters = {fold(name): Value(name, text) for name, text in parameters.items()}
        self.needs = service_needs(script)
        self.cursors = {
            step: names for each in script.services.values() for step, names in cursors_in(each)
        }
        services = (script.start, *script.services.values())
        self.iterated = {each: iterated_in(each) for each in services}
        self.row_loops = {each: row_loops(each, self.needs) for each in services}

    def run(
        self,
        service: Service,
        page: Page,
        inherited: Mapping[str, Value],
        observe: Observer = lambda step, found: None,
        rounds: Rounds | None = None,
    ) -> Iterator[Effect]:
        """Lazy: a DESDLet that is called alone changes the variables of the steps after it.

        With the `rounds` of the page's last state, the rows that are unchanged give nothing.
        """
        if rounds:
            rounds.begin_state()
        page.noise = self.script.noise
        scope = self._scope(service, page, inherited)
        return _Steps(self, service, page, observe, rounds).block(service.body, scope)

    def holds(self, test: Path, service: Service, page: Page, values: Mapping[str, Value]) -> bool:
        return self._scope(service, page, values).holds(test)

    def values_that_matter(self, service: str, values: Mapping[str, Value]) -> dict[str, Value]:
        needs = self.needs[fold(service)]
        return {name: each for name, each in values.items() if needs.matters(name, each.is_column)}

    def _scope(self, service: Service, page: Page, inherited: Mapping[str, Value]) -> Scope:
        variables: dict[str, Variable] = {
            name: replace(value, is_column=False) if name in self.iterated[service] else value
            for name, value in inherited.items()
        }
        return Scope(page, self.parameters, variables, page)


class _Steps:
    """Carries out a service's steps on one page."""

    def __init__(
        self,
        interpreter: Interpreter,
        service: Service,
        page: Page,
        observe: Observer,
        rounds: Rounds | None,
    ) -> None:
        self._interpreter = interpreter
        self._iterated = interpreter.iterated[service]
        self._page = page
        self._navigator = Navigator(page, service.browser)
        self._observe = observe
        self._rounds = rounds
        self._row_loops = interpreter.row_loops[service]

    def block(self, steps: Block, scope: Scope) -> Iterator[Effect]:
        for step in steps:
            match step:
                case Var():
                    self._bind(step, scope)
                case ForEach():
                    yield from self._for_each(step, scope)
                case If():
                    if scope.holds(step.test):
                        yield from self.block(step.body, scope)
                    else:
                        self._observe(step, [])
                case FormParam():
                    found = self._select(step, step.path, scope) if step.path else []
                    value = step.value.text(scope.text_of)
                    scope.fills.append((step, next(iter(found), None), value))
                case Invoke():
                    yield from self._invoke(step, scope)
                case Reject():
                    self._check(step, scope)
                case Init():
                    yield Start(step, scope.variable, self._handed_down(step.service, scope))
                case Emit(is_implied=True) if not scope.has_bound:
                    pass
                case Emit(variables=tuple(names)):
                    named = ((name, scope.variable(name)) for name in names)
                    yield Output(step, [v.value if v else Value(name, None) for name, v in named])
                case Emit() | Extract():
                    yield Output(step, [v.value for v in scope.variables.values() if v.is_column])

    def _bind(self, var: Var, scope: Scope) -> None:
        found: Sequence[Item]
        match var.source:
            case None:
                found = [scope.element or JsonElement(self._page.json)]
            case Template():
                names = var.source.variables
                is_computed = all(holds_number(scope.variable(name)) for name in names)
                text = var.source.text(scope.text_of)
                found = [Computed(text) if is_computed else Snippet(text)]
            case ResponseHeader(name=name, rel=rel):
                found = list(map(Snippet, self._header(name, rel)))
            case _:
                found = scope.evaluate(var.source)
        items = refine(var, found)
        self._observe(var, items)
        is_column, tree = var not in self._iterated, scope.tree_of(var.source)
        selection = Selection(var, items, self._page, is_column, tree)
        if var.is_required and selection.value.content in (None, []):
            raise MissingValueError(f"the REQUIRED {var.name} has no value", at=var.at)
        scope.variables[fold(var.name)] = selection
        scope.has_bound = True

    def _header(self, name: str, rel: str | None) -> list[str]:
        if (value := self._page.headers.get(name)) is None:
            return []
        return linked_addresses(value, rel, self._page.url) if rel else [value]

    def _check(self, step: Reject, scope: Scope) -> None:
        if not scope.holds(step.test):
            return
        if step.message is None:
            raise GonePageError(f"the GONE of line {step.at.line} is true")
        if message := step.message.text(scope.text_of).strip():
            raise RejectedPageError(message)
        raise RejectedPageError(f"the FAIL {step.test} is true", at=step.at)

    def _rounds_of(self, loop: ForEach, scope: Scope) -> Iterator[tuple[Item | Value, Scope]]:
        items: Iterable[Item | Value]
        match source := loop.source:
            case str():
                variable = scope.variable(source)
                items = variable.items if variable else []
            case NumberRange():
                numbers = source.numbers(scope.text_of, loop.at)
                items = (Value(source.name, each, False, "integer") for each in numbers)
            case FileRows():
                items = map(JsonElement, self._file_objects(source, loop))
            case TableRows():
                items = map(JsonElement, self._interpreter.tables(source.table))
            case _:
                items = self._select(loop, source, scope)
        tree = scope.tree_of(source)
        return ((item, scope.inside(item, tree)) for item in items)

    def _file_objects(self, source: FileRows, loop: ForEach) -> Iterable[Object]:
        parameters = self._interpreter.parameters  # so that no page can choose the file
        name = source.file.text(lambda name: first_text(parameters[fold(name)]))
        paths = (step.json for step in loop.body if isinstance(step, Var) and not step.source)
        parsed = (each.parsed for each in paths if each)
        columns = [each["value"] for each in parsed if each["type"] == "field"]
        return file_objects(pathlib.Path(self._interpreter.script.at.file).parent / name, columns)

    def _gather(self, loop: ForEach, into: str, scope: Scope) -> Iterator[Effect]:
        rows = []
        for _, inner in self._rounds_of(loop, scope):
            yield from self.block(loop.body, inner)
            bound = (v for name, v in inner.variables.items() if v is not scope.variables.get(name))
            values = [each.value for each in bound if each.is_column]
            if any(each.content not in (None, []) or each.unconverted for each in values):
                rows.append(record_of(values))
        scope.variables[fold(into)] = Value(into, rows)
        scope.has_bound = True

    def _for_each(self, loop: ForEach, scope: Scope) -> Iterator[Effect]:
        if loop.into:
            yield from self._gather(loop, loop.into, scope)
            return
        # Controls that were filled before the loop are filled for the first click of every round.
        unused = scope.fills
        setting = self._setting_of(loop, scope)
        for item, inner in self._rounds_of(loop, scope):
            effects = self.block(loop.body, inner)
            if self._rounds and setting and isinstance(item, Element):
                effects = self._rounds.unless_repeated((setting, item.html), effects)
            yield from effects
            if not inner.fills:
                unused = []
        scope.fills = unused

    def _setting_of(self, loop: ForEach, scope: Scope) -> Hashable:
        """All that a round depends on besides its row; None if that is not known."""
        if self._rounds is None or loop not in self._row_loops or scope.fills:
            return None
        read = self._row_loops[loop]
        values = [v.value for name, v in scope.variables.items() if v.is_column or name in read]
        return loop, self._page.base_url, repr(values)

    def _invoke(self, step: Invoke, scope: Scope) -> Iterator[Effect]:
        cursors = self._interpreter.cursors.get(step, ())
        if cursors and not any(map(scope.text_of, cursors)):
            return
        try:
            target = self._with_request(step, self._target(step, scope), scope)
        except PageError as error:
            yield Failure(PageError(error.cause, at=step.at, cure=error.cure))
            return
        if step.service and target is None:
            return
        values = self._handed_down(step.service, scope)
        values |= {name: replace(values[name], is_column=False) for name in values.keys() & cursors}
        call = Call(step, step.service, target, values)
        if step.stamp:
            parts = [scope.variable(name) for name in step.stamp.variables]
            contents = [part and (part.value.content, part.value.currency) for part in parts]
            is_blank = bool(parts) and all(content_of(part) in (None, []) for part in parts)
            call.stamp = "" if is_blank else digest(step.stamp.source, contents)
        yield call
        for name in () if step.service else call.changed:
            if name in call.values:
                scope.variables[name] = call.values[name]
            else:
                scope.variables.pop(name, None)

    def _handed_down(self, service: str | None, scope: Scope) -> dict[str, Value]:
        read = self._interpreter.needs[fold(service)].read if service else ()
        return {name: v.value for name, v in scope.variables.items() if v.is_column or name in read}

    def _with_request(self, step: Invoke, target: Target | None, scope: Scope) -> Target | None:
        if not step.request or target is None:
            return target
        if not isinstance(target, Fetch):
            raise PageError("a click takes no METHOD, HEADER or BODY", cure="invoke a URL")
        return step.request.applied_to(
            target, scope.text_of, lambda name: content_of(scope.variable(name))
        )

    def _target(self, step: Invoke, scope: Scope) -> Target | None:
        if step.target is None:
            return None
        if isinstance(step.target, Template):
            reference = step.target.url(
                scope.text_of, lambda name: first_address(scope.variable(name))
            )
            return self._navigator.load(reference) if reference else None
        found = self._select(step, step.target, scope)
        if not found:
            return None
        pending, scope.fills = scope.fills, []
        node = Snippet(item_text(found[0])) if isinstance(found[0], JsonElement) else found[0]
        if step.scrolls:
            return self._navigator.scroll(node)
        return self._navigator.act(node, [_fill(*each) for each in pending])

    def _select(self, step: Step, path: Path, scope: Scope) -> Sequence[Item]:
        found = scope.evaluate(path)
        self._observe(step, found)
        return found


def _fill(step: FormParam, control: Item | None, value: str) -> Fill:
    if step.path is None:
        return Fill(step.name, None, value)
    if not isinstance(control, Element):
        raise PageError(f"the FORMPARAM of line {step.at.line} selects no control")
    return Fill(step.name, control, value)
