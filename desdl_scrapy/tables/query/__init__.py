"""The nested algebra of DEByE (section 5): select, project, nest and unnest."""

from desdl_scrapy.tables.query.conditions import condition_under
from desdl_scrapy.tables.query.operators import (
    Nest,
    Operator,
    Project,
    Select,
    Unnest,
    command_line,
    parse_operator,
    run_query,
)

__all__ = [
    "Nest",
    "Operator",
    "Project",
    "Select",
    "Unnest",
    "command_line",
    "condition_under",
    "parse_operator",
    "run_query",
]
