"""The output of a script that has no output element, as in the paper's Figure 2.

Each innermost block that binds a variable ends with an EMIT of all its variables.
"""

from dataclasses import replace

from desdl_scrapy.errors import Location
from desdl_scrapy.script.syntax import Block, Emit, ForEach, If, Invoke, Step, binds, walk


def with_implied_output(block: Block, at: Location) -> Block:
    steps = list(walk(block))
    leads_on = any(
        (isinstance(step, ForEach) and not step.into) or (isinstance(step, Invoke) and step.service)
        for step in steps
    )
    if leads_on:
        return _with_inner_outputs(block)
    has_bound = any(map(binds, steps))
    return (*block, Emit(None, None, None, at, is_implied=True)) if has_bound else block


def _with_inner_outputs(block: Block) -> Block:
    def rewritten(step: Step) -> Step:
        if isinstance(step, ForEach) and not step.into:
            return replace(step, body=with_implied_output(step.body, step.at))
        if isinstance(step, If):
            return replace(step, body=_with_inner_outputs(step.body))
        return step

    return tuple(map(rewritten, block))
