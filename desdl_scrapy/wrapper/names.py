"""Which classes and ids say what an element is, and how to write them in CSS."""

import re
from enum import IntEnum
from functools import lru_cache

from desdl_scrapy.page.tree import Element


class NameKind(IntEnum):
    """What a class, an id or an attribute says about its element, from the most to the least."""

    MEANINGFUL = 0  # says what the element is
    PARTIAL = 1  # the meaningful part of a generated name
    CLUE = 2  # a word of an address, or the presence of a data attribute
    STYLING = 3
    GENERATED = 4
    STATE = 5  # such as "active", which the element's neighbours will not share


# Words that tell of an element's state or turn, and that its neighbours will not share.
_STATES = frozenset(
    """active alt alternate closed collapsed current disabled even expanded first focus hover last
    loaded odd open selected show shown""".split()  # noqa: SIM905
)
# Words of layout and looks, as style frameworks use them.
_LOOKS = frozenset(
    """absolute align auto between bg big black block blue bold border bottom btn center clear
    clearfix col color d dark end fa fixed fl flex float fluid font fr full gap gray green grey
    h hidden inline italic items justify large lead left lg light m mb md medium middle ml mr ms
    mt muted mx my no none normal nowrap overflow p pad padding pb pl position pr primary pt pull
    px py red relative right rounded secondary semibold shadow sm small start text tiny top
    truncate uppercase v visible w weight white wrap xl xs""".split()  # noqa: SIM905
)
_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\d_]+")
_HASHED = re.compile(
    r"(?i:^(css|sc|jsx|svelte|ng|emotion)-)|\d[a-zA-Z]+\d|\d{3}|(?:[a-z][A-Z]){2}"
    r"|[a-z][A-Z]{2}[a-z][A-Z]|__[\w-]{0,4}[a-zA-Z\d][A-Z]$"
)
# A utility class, as Tailwind and Bootstrap have: a CSS property with its value.
_UTILITY = re.compile(
    r"(?:bg|border|cursor|duration|flex|font|gap|inline|items|justify|leading|m[ai][xn]-[wh]|not"
    r"|object|opacity|overflow|ring|rounded|self|shadow|space|tracking|whitespace|[mp][btlrxy]?)-"
    r"|(?:antialiased|transform|transition|underline)\b"
)
_PLAIN = re.compile(r"-?[^\W\d][\w-]*")


def words(name: str) -> list[str]:
    return [word.lower() for word in _WORDS.findall(name)]


@lru_cache(maxsize=50_000)
def kind_of(name: str) -> NameKind:
    """Judges a class or an id by its words."""
    parts = words(name)
    if not _STATES.isdisjoint(parts) and (len(parts) < 3 or parts[-1] in _STATES):
        return NameKind.STATE
    if _HASHED.search(name) or not parts:
        return NameKind.GENERATED
    if _LOOKS.issuperset(parts) or re.search(r"[\d:\[/]", name) or _UTILITY.match(name):
        return NameKind.STYLING
    return NameKind.MEANINGFUL


def classes(element: Element) -> list[str]:
    return (element.attr("class") or "").split()


def meaningful(element: Element) -> list[str]:
    """The selectors of an element's own that say what it is."""
    found = [class_css(name) for name in classes(element) if kind_of(name) is NameKind.MEANINGFUL]
    if (name := element.attr("id")) and kind_of(name) is NameKind.MEANINGFUL:
        found.insert(0, id_css(name))
    if name := element.attr("itemprop"):
        found.append(attribute_css("itemprop", name))
    return found


def step(element: Element) -> str:
    return tag_css(element) + "".join(meaningful(element)[:1])


def escape(name: str) -> str:
    if _PLAIN.fullmatch(name):
        return name
    return re.sub(r"^[\d-]|[^\w-]", lambda each: f"\\{ord(each[0]):x} ", name)


def tag_css(element: Element) -> str:
    return escape(element.tag)


def class_css(name: str) -> str:
    return f".{name}" if _PLAIN.fullmatch(name) else attribute_css("class", name, "~")


def id_css(name: str) -> str:
    return f"#{name}" if _PLAIN.fullmatch(name) else attribute_css("id", name)


def attribute_css(name: str, value: str, operator: str = "") -> str:
    quoted = re.sub(r'["\\\x00-\x1f]', lambda each: f"\\{ord(each[0]):x} ", value)
    return f'[{escape(name)}{operator}="{quoted}"]'


def resembles(name: str, column: str) -> bool:
    """Whether the page calls a thing what the user calls it."""
    wanted = [word[:5] for word in words(column) if len(word) > 2]
    return any(word[:5] in wanted for word in words(name))
