"""The pattern as a file: small, versioned JSON that a person can read, edit and diff."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from desdl_scrapy.errors import InputError, suggest
from desdl_scrapy.page.page import Page
from desdl_scrapy.page.regexes import compile_regex
from desdl_scrapy.tables.notation import format_scheme
from desdl_scrapy.tables.scheme import Table, Variant
from desdl_scrapy.wrapper.assembly import column_for
from desdl_scrapy.wrapper.declarations import check_types, read_scheme, read_types
from desdl_scrapy.wrapper.documents import Part, parse_json
from desdl_scrapy.wrapper.labels import NEARBY, RELATIONS, Label
from desdl_scrapy.wrapper.places import DATA_KINDS, KINDS, TEXT, ReadMode
from desdl_scrapy.wrapper.rules import ColumnRules, Cut, Rule, TableRules

_FORMAT, VERSION = "oe-pattern", 2

_TOP_KEYS = ("format", "version", "scheme", "types", "landmarks", "subject", "rows", "columns")
_RULE_KEYS = (
    "css",
    "read",
    "part",
    "cell",
    "own_text",
    *RELATIONS,
    "like",
    "regex",
    "split",
    "prefer",
)
_COLUMN_KINDS = ("atom", "list", "table")


def write(
    scheme: Table,
    table: TableRules,
    types: Mapping[str, str],
    landmarks: Sequence[str],
    subject: str,
    version: int,
) -> str:
    document = {
        "format": _FORMAT,
        "version": version,
        "scheme": format_scheme(scheme),
        "types": dict(sorted(types.items())),
        "landmarks": landmarks,
        "subject": subject,
        **_table_json(table),
    }
    return json.dumps(_filled(document), ensure_ascii=False, indent=2) + "\n"


def _filled(entries: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in entries.items() if value}


def _table_json(table: TableRules) -> dict[str, Any]:
    rows = table.rows if isinstance(table.rows, str) else [_rule_json(r) for r in table.rows]
    return {"rows": rows, "columns": [_column_json(column) for column in table.columns]}


def _column_json(column: ColumnRules | TableRules) -> dict[str, Any]:
    if isinstance(column, TableRules):
        return {"table": column.name, **_table_json(column)}
    return {
        "list" if column.is_list else "atom": column.name,
        **_filled({"shared": column.shared, "skip_struck": column.skip_struck}),
        "rules": [_rule_json(rule) for rule in column.rules],
        **_filled({"witnesses": [_rule_json(rule) for rule in column.witnesses]}),
    }


def _rule_json(rule: Rule) -> dict[str, Any]:
    labels = {
        label.relation: {"text": label.text, "apart": label.apart}
        if label.apart or (label.relation in NEARBY and label.apart is not None)
        else label.text
        for label in rule.labels
    }
    return _filled(
        {
            "css": rule.css,
            "read": "" if rule.reading == TEXT else str(rule.reading),
            "part": rule.part,
            "cell": rule.cell,
            **labels,
            "like": rule.like,
            "regex": rule.cut.regex,
            "split": rule.cut.split,
            "prefer": rule.prefer,
            "fallback": rule.fallback,
            "votes": rule.votes,
        }
    ) | ({} if rule.own_text is None else {"own_text": rule.own_text})


def parse(
    text: str, source: str
) -> tuple[Table, TableRules, dict[str, str], tuple[str, ...], str, int]:
    """The scheme, the rules, the types, the landmarks, the subject and the version."""
    document = parse_json(text, source)
    if not isinstance(document.value, dict) or document.value.get("format") != _FORMAT:
        document.fail("is not a pattern", "make one with desdl learn")
    if (version := document.get("version").expect(int)) not in range(1, VERSION + 1):
        document.fail(
            f"is a pattern of version {version}, and this release reads up to version {VERSION}",
            "upgrade desdl-scrapy, or learn the pattern again",
        )
    document.allow(_TOP_KEYS)
    scheme = read_scheme(document.get("scheme"))
    types = read_types(document.get("types", {}))
    check_types(types, scheme, source)
    landmarks = tuple(map(_selector, document.get("landmarks", []).items()))
    table = _table(document, scheme.name, scheme.variants)
    return scheme, table, types, landmarks, document.get("subject", "").expect(str), version


def _table(part: Part, name: str, variants: Sequence[Variant]) -> TableRules:
    given = part.get("rows")
    rows: Literal["page", "order"] | tuple[Rule, ...]
    if isinstance(given.value, list):
        rows = tuple(map(_row_rule, given.items()))
    elif given.value == "order" or (given.value == "page" and not part.depth):
        rows = given.value
    else:
        given.fail("does not say what a row is", 'give rules, "order" or, at the top, "page"')
    columns = tuple(_column(each, variants) for each in part.get("columns").items())
    return TableRules(name, rows, columns)


def _column(part: Part, variants: Sequence[Variant]) -> ColumnRules | TableRules:
    kind = next((kind for kind in _COLUMN_KINDS if kind in part.expect(dict)), None)
    if kind is None:
        part.fail("has no name", 'give it one as "atom", "list" or "table"')
    name = part.get(kind).expect(str)
    column: ColumnRules | TableRules
    if kind == "table":
        part.allow((kind, "rows", "columns"))
        column = TableRules(name, "order", ())
    else:
        part.allow((kind, "shared", "skip_struck", "rules", "witnesses"))
        column = ColumnRules(
            name,
            tuple(_rule(each, "fallback") for each in part.get("rules").items()),
            kind == "list",
            part.get("shared", False).expect(bool),
            tuple(_rule(each, "votes") for each in part.get("witnesses", []).items()),
            part.get("skip_struck", False).expect(bool),
        )
    declared = [each for variant in variants if (each := column_for(variant, column))]
    if not declared:
        part.fail(f'is the {kind} "{name}", which the scheme lacks', "make the two agree")
    inner = [variant for each in declared if isinstance(each, Table) for variant in each.variants]
    return _table(part, name, inner) if kind == "table" else column


def _row_rule(part: Part) -> Rule:
    _selector(part.get("css"))
    return _rule(part, "fallback")


def _rule(part: Part, further_key: str) -> Rule:
    part.allow((*_RULE_KEYS, further_key))
    reading = _reading(part.get("read", "text"))
    is_page_wide = reading.kind == "schema" and "css" not in part.value
    votes = part.get("votes", 0)
    if type(votes.value) not in (int, float) or not 0 <= votes.value <= 100:
        votes.fail("is no number from 0 to 100", "give the witness a share of the rules' one vote")
    prefer = part.get("prefer", "")
    return Rule(
        css="" if is_page_wide else _selector(part.get("css")),
        reading=reading,
        part=part.get("part", 0).expect(int),
        labels=tuple(_label(key, part.get(key)) for key in part.value if key in RELATIONS),
        like=_regex(part.get("like", "")),
        cut=Cut(_regex(part.get("regex", "")), _regex(part.get("split", ""))),
        prefer=prefer.expect(str) and _selector(prefer),
        fallback=part.get("fallback", False).expect(bool),
        cell=part.get("cell", 0).expect(int),
        own_text=part.get("own_text").expect(bool) if "own_text" in part.value else None,
        votes=votes.value,
    )


def _label(relation: str, part: Part) -> Label:
    if not isinstance(part.value, dict):
        return Label(relation, part.expect(str))
    part.allow(("text", "apart"))
    return Label(relation, part.get("text").expect(str), part.get("apart").expect(int))


def _reading(part: Part) -> ReadMode:
    kind, _, detail = part.expect(str).partition(" ")
    if kind not in (kinds := (*KINDS, *DATA_KINDS)):
        part.fail(f'is "{kind}", which is no way of reading', suggest(kind, kinds))
    if kind in ("attribute", "link") and not detail:
        part.fail("names no attribute", f'write it as "{kind} href"')
    if kind == "image" and detail not in ("", "link"):
        part.fail(
            "is no way of reading an image", 'write "image", or "image link" for a whole address'
        )
    if kind == "cents" and detail not in (".", ","):
        part.fail("names no decimal mark", 'write "cents ." or "cents ,"')
    if kind == "text-without":
        _selector(Part(detail, part.source, part.path))
    return ReadMode(kind, detail)


def _selector(part: Part) -> str:
    css = part.expect(str)
    try:
        Page("").document.select_one(css)
    except (ValueError, RecursionError) as error:
        part.fail(f"is no CSS selector ({error})", "correct it, or learn the pattern again")
    return css


def _regex(part: Part) -> str:
    expression = part.expect(str)
    try:
        compile_regex(expression)
    except InputError as error:
        part.fail(error.cause, error.cure)
    return expression
