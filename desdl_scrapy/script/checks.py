"""What can be found wrong with a script before any request is made."""

from collections.abc import Iterable, Iterator

from desdl_scrapy.errors import InputError, Location, suggest
from desdl_scrapy.script.loops import FileRows, NumberRange
from desdl_scrapy.script.syntax import (
    BUILT_IN_DESDLETS,
    PAGE_VARIABLE,
    Block,
    Emit,
    Extract,
    ForEach,
    FormParam,
    If,
    Init,
    Invoke,
    Reject,
    Script,
    Step,
    Var,
    binds,
    fold,
    outputs,
    reads,
    walk,
)

Names = dict[str, str]  # as written, by folded name


def check_script(script: Script) -> list[str]:
    """Raises the first error, and returns the warnings."""
    _check_declarations(script)
    _check_volatile(script)
    params = {fold(param.name): param.name for param in script.params}
    _check_start(script, params)
    params[PAGE_VARIABLE] = PAGE_VARIABLE
    inherited = _inherited_names(script)
    # A user's DESDLet may bind variables that the script does not show.
    is_closed = set(map(fold, script.desdlets())) <= BUILT_IN_DESDLETS
    warnings = [
        f"{step.at}: this STAMP never changes, so no change is noticed; put $ before a variable"
        for step in script.steps()
        if isinstance(step, Invoke) and step.stamp and not step.stamp.variables
    ]
    for name, service in script.services.items():
        if name not in inherited:
            warnings.append(f"{service.at}: nothing invokes the service {service.name}")
            continue
        _check_fills(service.body)
        _check_inner_tables(service.body)
        try:
            if service.wait:
                _require(service.wait.variables, params | inherited[name], service.at)
            for step, names in _with_scopes(service.body, dict(inherited[name])):
                _require(reads(step), params | names, step.at)
                _check_record(script, step, names)
                _check_required(step, names)
        except InputError as error:
            if is_closed:
                raise
            warnings.append(f"{error} (unless a DESDLet binds it)")
    if not any(map(outputs, script.steps())):
        warnings.append(f"{script.at}: the script outputs no record; add a VAR or an EXTRACT")
    return warnings


def _check_declarations(script: Script) -> None:
    if not script.inits:
        raise InputError("the script has no INIT", at=script.at, cure="name its first page")
    invoked = [(step.service, step.at) for step in script.steps() if isinstance(step, Invoke)]
    for name, at in [*((init.service, init.at) for init in script.inits), *invoked]:
        if name and fold(name) not in script.services:
            known = [service.name for service in script.services.values()]
            raise InputError(f"there is no service {name}", at=at, cure=suggest(name, known))
    declared = set()
    for param in script.params:
        if fold(param.name) in declared:
            raise InputError(f"there are two PARAMs {param.name}", at=param.at, cure="keep one")
        declared.add(fold(param.name))
    secrets = {fold(param.name) for param in script.params if param.secret}
    for step in script.steps():
        if isinstance(step, Emit) and secrets & set(map(fold, reads(step))):
            raise InputError("a secret cannot be output", at=step.at, cure="take it out of VARS")


def _check_volatile(script: Script) -> None:
    """Objects that differ only in such a KEY would be stored as one."""
    steps = script.all_steps()
    keys = (name for step in steps if isinstance(step, Emit | Extract) for name in step.key or ())
    identifying = set(map(fold, (*script.key, *keys)))
    for step in steps:
        if isinstance(step, Var) and step.is_volatile and fold(step.name) in identifying:
            cure = "remove VOLATILE, or choose another KEY"
            raise InputError(f"the KEY {step.name} cannot be VOLATILE", at=step.at, cure=cure)


def _check_start(script: Script, params: Names) -> None:
    cure = "declare it with a PARAM"
    for template in (script.proxy, script.user, script.password):
        _require(template.variables, params, script.at, cure)
    for header in (*script.headers, *script.cookies):
        _require(header.value.variables, params, header.at, cure)
    for step, names in _with_scopes(script.start.body, {}):
        is_list = isinstance(step, Init) and step.is_list
        _require(reads(step), params if is_list else params | names, step.at, cure)
    for step in script.all_steps():
        if isinstance(step, ForEach) and isinstance(step.source, FileRows):
            _require(reads(step), params, step.at, "only a PARAM may name a FILE")


def _check_inner_tables(block: Block) -> None:
    for loop in (step for step in walk(block) if isinstance(step, ForEach) and step.into):
        for step in walk(loop.body):
            if not (isinstance(step, If | Reject) or binds(step)):
                cause = f"the loop INTO {loop.into} only gathers values"
                cure = "give this one an INTO" if isinstance(step, ForEach) else "move this out"
                raise InputError(cause, at=step.at, cure=cure)


def _check_required(step: Step, names: Names) -> None:
    if isinstance(step, Extract):
        columns = [*names.values(), *_extracted_columns(step)]
        for name in (each for each in step.required if fold(each) not in map(fold, columns)):
            cause = f"the REQUIRED {name} is not a column of this record"
            raise InputError(cause, at=step.at, cure=suggest(name, columns))


def _extracted_columns(step: Extract) -> list[str]:
    return [column.name for variant in step.pattern.scheme.variants for column in variant]


def _with_scopes(block: Block, names: Names) -> Iterator[tuple[Step, Names]]:
    """Each step, with the variables that may be bound when it runs."""
    for step in block:
        yield step, names
        match step:
            case If():
                yield from _with_scopes(step.body, names)
            case ForEach(source=NumberRange(name=number)):
                yield from _with_scopes(step.body, names | {fold(number): number})
            case ForEach():
                yield from _with_scopes(step.body, dict(names))
        if name := binds(step):
            names[fold(name)] = name


def _inherited_names(script: Script) -> dict[str, Names]:
    """For each service that can be reached, what any of its invokers may hand down."""
    inherited: dict[str, Names] = {}
    for step, names in _with_scopes(script.start.body, {}):
        if isinstance(step, Init):
            inherited.setdefault(fold(step.service), {}).update(names)
    waiting = list(inherited)
    while waiting:
        name = waiting.pop()
        for step, names in _with_scopes(script.services[name].body, dict(inherited[name])):
            if isinstance(step, Invoke) and step.service:
                invoked = fold(step.service)
                if invoked not in inherited or names.keys() - inherited[invoked].keys():
                    inherited.setdefault(invoked, {}).update(names)
                    waiting.append(invoked)
    return inherited


def _require(
    wanted: Iterable[str], names: Names, at: Location, cure: str = "bind it with a VAR above"
) -> None:
    for name in wanted:
        if fold(name) not in names:
            if (nearest := suggest(name, names.values())).endswith("?"):
                cure = nearest
            elif "-" in name:
                cure = "put spaces around a minus sign"
            raise InputError(f"${name} is not defined here", at=at, cure=cure)


def _check_record(script: Script, step: Step, names: Names) -> None:
    """A step's own KEY names its columns. So does the script's, for the script's own table."""
    if not outputs(step) or script.pipelines:  # those may add columns, so the run checks it
        return
    key, table = (step.key, step.table) if isinstance(step, Emit | Extract) else (None, None)
    columns = list(names.values())
    if isinstance(step, Emit) and step.variables:
        columns = list(step.variables)
    elif isinstance(step, Extract):
        columns += _extracted_columns(step)
    for name in key or (script.key if table in (None, script.name) else ()):
        if fold(name) not in map(fold, columns):
            cause = f"the KEY {name} is not a column of this record"
            raise InputError(cause, at=step.at, cure=suggest(name, columns))


def _check_fills(block: Block) -> None:
    steps = list(walk(block))
    clicks = [n for n, step in enumerate(steps) if isinstance(step, Invoke) and step.service]
    for step in steps[clicks[-1] if clicks else 0 :]:
        if isinstance(step, FormParam):
            cure = "follow it with an INVOKE of the form or its button"
            raise InputError("no click uses this FORMPARAM", at=step.at, cure=cure)
