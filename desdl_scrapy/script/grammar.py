"""The language's elements and attributes, as one table.

The checker below, the XML Schema and the manual's reference are all made from it.
"""

from dataclasses import dataclass

from desdl_scrapy.errors import suggest
from desdl_scrapy.page.values import TYPES
from desdl_scrapy.script.markup import Tag

FILE_TYPE = "file"

_FLAG = ("true", "false")
_BROWSERS = ("auto", "always", "never")


@dataclass(frozen=True)
class AttributeRule:
    name: str
    meaning: str
    choices: tuple[str, ...] = ()  # in lower case; they match in any case
    is_required: bool = False
    may_be_empty: bool = False
    needs: str = ""  # an attribute without which this one means nothing


@dataclass(frozen=True)
class ElementRule:
    tag: str
    meaning: str
    attributes: tuple[AttributeRule, ...]
    children: tuple[str, ...] = ()  # by their keys in GRAMMAR
    exclusive: tuple[str, ...] = ()  # it has at most one of these attributes
    any_of: tuple[str, ...] = ()  # it has at least one of these
    has_text: bool = False


_A = AttributeRule
_STEPS = ("VAR", "FOREACH", "IF", "FORMPARAM", "INVOKE", "EMIT", "EXTRACT", "FAIL", "GONE")
_REQUEST = ("HEADER", "BODY")
_METHOD = _A(
    "METHOD",
    "GET by default, or POST when there is a `BODY`.",
    ("get", "post", "put", "patch", "delete"),
)
_TABLE = _A("TABLE", "The table that its records go to, in place of the site's.")
_KEY = _A("KEY", "The columns that identify an object from run to run.")
_TEST = _A("TEST", "A path, which is true if it selects something.", is_required=True)
_SOURCES = (
    _A("RANGE", "Whole numbers, as `2..$Pages`, with both ends included.", needs="NAME"),
    _A("NAME", "The variable that holds the number. It is no column.", needs="RANGE"),
    _A("STEP", "How much the number grows each round. The default is 1.", needs="RANGE"),
    _A("FILE", "A repository file beside the script, whose objects `JSON` reads."),
    _A("TABLE", "A stored table, whose current objects `JSON` reads."),
)

GRAMMAR = {
    "DESDL": ElementRule(
        "DESDL",
        "One site.",
        (
            _A("NAME", "The spider and its table. The default is the script's folder or stem."),
            _KEY,
            _A("INDEX", "The number of a path's first node.", ("0", "1")),
            _A("ORDER", "Whether pages load one at a time.", ("concurrent", "strict")),
            _A("BROWSER", "When its services use a browser.", _BROWSERS),
            _A("DESDLET", "The item pipelines that are given its records."),
            _A("PROXY", "Its proxies, parted by spaces.", may_be_empty=True),
            _A("USER", "The name for HTTP basic authentication."),
            _A("PASSWORD", "That user's password.", may_be_empty=True, needs="USER"),
            _A("STRIP", "Query parameters that are noise, such as `sid utm_*`."),
        ),
        ("SETTING", "PARAM", "HEADER", "COOKIE", "INIT", "OUTER_FOREACH", "SERVICE"),
    ),
    "SETTING": ElementRule(
        "SETTING",
        "A setting that tunes this site's crawl. `-s` outranks it.",
        (
            _A("NAME", "Such as `DOWNLOAD_DELAY`. None may load code.", is_required=True),
            _A("VALUE", "Its value, in which no variable expands.", is_required=True),
        ),
    ),
    "PARAM": ElementRule(
        "PARAM",
        "A variable whose value is from `-a`, else from `ENV`, else `DEFAULT`.",
        (
            _A("NAME", "The variable.", is_required=True),
            _A("DEFAULT", "Its usual value.", may_be_empty=True),
            _A("ENV", "The environment variable that gives it."),
            _A("SECRET", "Keeps it out of logs, the database and other hosts.", _FLAG),
            _A("HOSTS", "The other hosts that a secret may be sent to."),
        ),
    ),
    "HEADER": ElementRule(
        "HEADER",
        "A header of one request or, inside `DESDL`, of every request to the `INIT`s' hosts.",
        (
            _A("NAME", "The header.", is_required=True),
            _A("VALUE", "Text in which variables expand.", is_required=True, may_be_empty=True),
        ),
    ),
    "COOKIE": ElementRule(
        "COOKIE",
        "A cookie that the session has for the `INIT`s' hosts from the start.",
        (
            _A("NAME", "The cookie.", is_required=True),
            _A("VALUE", "Text in which parameters expand.", is_required=True, may_be_empty=True),
        ),
    ),
    "BODY": ElementRule(
        "BODY",
        "Its text is the request's body.",
        (_A("TYPE", "How the text is written.", ("json", "form"), is_required=True),),
        has_text=True,
    ),
    "INIT": ElementRule(
        "INIT",
        "A first page. There may be several.",
        (
            _A("SERVICE", "The service to run on it.", is_required=True),
            _A("URL", "Its address. A relative one is a file beside the script."),
            _A("URLS", "A file with an address on each line, where `#` begins a comment."),
            _A("SITEMAP", "The address of a robots.txt, a sitemap index or a sitemap."),
            _A("MATCH", "A regular expression that a page's address has.", needs="SITEMAP"),
            _A("STAMP", "Skips pages whose date is unchanged.", ("lastmod",), needs="SITEMAP"),
            _METHOD,
        ),
        _REQUEST,
        exclusive=("URL", "URLS", "SITEMAP"),
        any_of=("URL", "URLS", "SITEMAP"),
    ),
    "OUTER_FOREACH": ElementRule(
        "FOREACH",
        "Inside `DESDL`, it makes first pages for each number or object.",
        _SOURCES,
        ("VAR", "INIT", "OUTER_FOREACH"),
        exclusive=("RANGE", "FILE", "TABLE"),
        any_of=("RANGE", "FILE", "TABLE"),
    ),
    "SERVICE": ElementRule(
        "SERVICE",
        "What to do with one page.",
        (
            _A("NAME", "What it is invoked by.", is_required=True),
            _A("BROWSER", "When it uses a browser.", _BROWSERS),
            _A("WAIT", "A path that the rendered page must match before it is read."),
        ),
        _STEPS,
    ),
    "VAR": ElementRule(
        "VAR",
        "Binds a variable until the end of its block.",
        (
            _A("NAME", "The variable, and its column.", is_required=True),
            _A("PATH", "An XPath."),
            _A("CSS", "A CSS selector."),
            _A("VALUE", "Text in which variables expand.", may_be_empty=True),
            _A("HEADER", "A header of the response."),
            _A("REL", "Takes this link's address from a `Link` header.", needs="HEADER"),
            _A("JSON", "A JMESPath, over the selected text or else the response."),
            _A("REGEX", "Keeps group 1, or else the match.", may_be_empty=True),
            _A("AS", "The value is markup, and the variable holds its tree.", ("html", "xml")),
            _A("LIST", "Takes every value, and not only the first.", _FLAG),
            _A("TYPE", "What the text is read as.", (*TYPES, FILE_TYPE)),
            _A("REQUIRED", "Without a value the page has failed.", _FLAG),
            _A("VOLATILE", "A difference in it alone is no change.", _FLAG),
        ),
        exclusive=("PATH", "CSS", "VALUE", "HEADER"),
        any_of=("PATH", "CSS", "VALUE", "HEADER", "JSON"),
    ),
    "FOREACH": ElementRule(
        "FOREACH",
        "Runs its body for each node, JSON element, number or object.",
        (
            _A("FROM", "A variable, whose nodes are the context of relative paths in turn."),
            _A("PATH", "The same, for the nodes of an XPath."),
            *_SOURCES,
            _A("INTO", "An inner table, which gets a row of what each round binds."),
        ),
        _STEPS,
        exclusive=("FROM", "PATH", "RANGE", "FILE", "TABLE"),
        any_of=("FROM", "PATH", "RANGE", "FILE", "TABLE"),
    ),
    "IF": ElementRule("IF", "Runs its body when true. It opens no scope.", (_TEST,), _STEPS),
    "FORMPARAM": ElementRule(
        "FORMPARAM",
        "Fills a control for the next click.",
        (
            _A("NAME", "The control's name."),
            _A("PATH", "An XPath to the control."),
            _A("VALUE", "Text in which variables expand.", is_required=True, may_be_empty=True),
        ),
        any_of=("NAME", "PATH"),
    ),
    "INVOKE": ElementRule(
        "INVOKE",
        "Goes to a page and runs a service on it. With `DESDLET` alone, it only calls those.",
        (
            _A("SERVICE", "The service to run."),
            _A("URL", "The page's address.", needs="SERVICE"),
            _A("PATH", "The link, form or button to click.", needs="SERVICE"),
            _A("SCROLL", "The element to scroll, or `//body` for the window.", needs="SERVICE"),
            _METHOD,
            _A("STAMP", "While this text is unchanged, the page is not fetched.", needs="SERVICE"),
            _A("DESDLET", "The plug-ins that decide on it."),
            _A("REPEAT", "Goes there even if that seems to be a repeat.", _FLAG),
        ),
        _REQUEST,
        exclusive=("URL", "PATH", "SCROLL"),
        any_of=("SERVICE", "DESDLET"),
    ),
    "EMIT": ElementRule(
        "EMIT",
        "Outputs a record.",
        (_TABLE, _A("VARS", "Its columns, in place of all the variables in scope."), _KEY),
    ),
    "EXTRACT": ElementRule(
        "EXTRACT",
        "Outputs a record for each object that a learned pattern finds.",
        (
            _A("PATTERN", "The pattern's file, beside the script.", is_required=True),
            _TABLE,
            _KEY,
            _A("REPAIR", "Whether the pattern is repaired after a redesign.", ("auto", "never")),
            _A("REQUIRED", "The columns without which the page has failed."),
        ),
    ),
    "FAIL": ElementRule(
        "FAIL",
        "When true, the page has failed.",
        (_TEST, _A("MESSAGE", "The failure's cause, in which variables expand.")),
    ),
    "GONE": ElementRule("GONE", "When true, the page is as a 404, but no failure.", (_TEST,)),
}


def check_grammar(tag: Tag, rule: ElementRule = GRAMMAR["DESDL"]) -> None:
    """Raises the first error in an element, or in one inside it."""
    if tag.name != rule.tag:
        raise tag.error(f"the root element is {tag.name}", "a script starts with <DESDL>")
    if tag.text and not rule.has_text:
        cause = f"{tag.name} holds the text {tag.text[:30]!r}"
        raise tag.error(cause, "make it an attribute or a comment")
    _check_attributes(tag, rule)
    allowed = {GRAMMAR[key].tag: GRAMMAR[key] for key in rule.children}
    for child in tag.children:
        if child.name not in allowed:
            cure = suggest(child.name, allowed) if allowed else f"close {tag.name} with />"
            raise child.error(f"{child.name} cannot stand inside {tag.name}", cure)
        check_grammar(child, allowed[child.name])


def _check_attributes(tag: Tag, rule: ElementRule) -> None:
    known, given = {each.name: each for each in rule.attributes}, tag.attributes
    for name, value in given.items():
        if (attribute := known.get(name)) is None:
            raise tag.error(f"{tag.name} has no attribute {name}", suggest(name, known))
        if not (value.strip() or attribute.may_be_empty):
            raise tag.error(f"{name} is empty", "give it a value, or remove it")
        if attribute.choices and value.strip().lower() not in attribute.choices:
            cure = f"choose from {', '.join(attribute.choices)}"
            raise tag.error(f'{name} cannot be "{value.strip()}"', cure)
    for each in rule.attributes:
        if each.is_required and each.name not in given:
            raise tag.error(f"{tag.name} has no {each.name}", f'add {each.name}="…"')
        if each.needs and each.name in given and each.needs not in given:
            cure = f'add {each.needs}="…", or remove {each.name}'
            raise tag.error(f"{tag.name} has no {each.needs}", cure)
    if len(both := [name for name in rule.exclusive if name in given]) > 1:
        raise tag.error(f"{tag.name} has both {both[0]} and {both[1]}", "keep one")
    if rule.any_of and given.keys().isdisjoint(rule.any_of):
        raise tag.error(f"{tag.name} has no {' or '.join(rule.any_of)}", "add one")
