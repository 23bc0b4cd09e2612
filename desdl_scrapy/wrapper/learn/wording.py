"""A rule in words."""

from desdl_scrapy.wrapper.rules import ColumnRules, Rule, TableRules

_RELATIONS = {
    "after": "after",
    "before": "before",
    "beside": "beside",
    "under": "under",
    "header": "in the column",
    "column": "in the column",
    "below": "below",
    "reads": "that reads",
}


def _describe(rule: Rule) -> str:
    clauses = [f"{_source(rule)} {_where(rule)}".strip()]
    if rule.own_text is not None:
        clauses.append(f"if it has {'no ' * (not rule.own_text)}text of its own")
    if rule.like:
        clauses.append(f"if it matches /{rule.like}/")
    if rule.cut.regex:
        clauses.append(f"cut by /{rule.cut.regex}/")
    if rule.cut.split:
        clauses.append(f"split at /{rule.cut.split}/")
    return ", ".join(clauses)


def describe_column(column: ColumnRules) -> list[str]:
    """A line for each rule, and then for each witness."""
    lines = [
        "failing that, " * rule.fallback
        + _describe(rule)
        + ", less what is crossed out" * column.skip_struck
        for rule in column.rules
    ]
    return lines + [
        ("also " if each.votes else "failing those, ") + _describe(each)
        for each in column.witnesses
    ]


def describe_rows(table: TableRules) -> str:
    if isinstance(table.rows, tuple):
        return "a row for each " + " and each ".join(map(_where, table.rows))
    if table.rows == "page":
        return "one object a page"
    own = [each.name for each in table.columns if not getattr(each, "shared", False)]
    return f"a row for each run of {', '.join(own)}"


def _where(rule: Rule) -> str:
    labels = (f'{_RELATIONS[label.relation]} "{label.text}"' for label in rule.labels)
    return " ".join(
        [*[f"`{rule.css}`"] * bool(rule.css), *[f"in cell {rule.cell}"] * bool(rule.cell), *labels]
    )


def _source(rule: Rule) -> str:
    detail = rule.reading.detail
    match rule.reading.kind:
        case "text":
            return "the text of"
        case "text-without":
            return f"the text, without `{detail}`, of"
        case "cents":
            return f"the text, with `{detail}` before raised cents, of"
        case "attribute":
            return f"the {detail} attribute of"
        case "link":
            return f"the address in the {detail} attribute of"
        case "image":
            return "the whole address of the image" if detail else "the address of the image"
        case "schema":
            return f"{detail} in the JSON-LD or microdata{' of' * bool(rule.css)}"
        case "state" | "json":
            return f"{detail} in the JSON of"
    piece = "line" if rule.reading.kind == "lines" else "text node"
    if rule.part in (0, 1, -1):
        return f"{('a', 'the first', 'the last')[rule.part]} {piece} of"
    return f"{piece} {abs(rule.part)}{' from the end' * (rule.part < 0)} of"
