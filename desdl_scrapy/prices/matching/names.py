"""A product's name, taken apart into what shops spell alike and what tells products apart."""

import re
import sys
from dataclasses import dataclass
from functools import lru_cache

import regex

from desdl_scrapy.page.folding import UNSPACED_SCRIPTS, fold_text
from desdl_scrapy.prices.matching.sizes import Size, take_sizes

# A name is far shorter. The rest of a longer text, such as a description, is not compared.
MAX_LENGTH = 400
# A shorter text is inside another by chance.
SHORTEST_PART = 4

_UNSPACED = UNSPACED_SCRIPTS + r"\p{Hangul}ー"
_LETTER = rf"[[\p{{L}}\p{{M}}]--[{_UNSPACED}]]"
_WORD = regex.compile(
    rf"(?V1)(?P<unspaced>[{_UNSPACED}]+)|(?:{_LETTER}|\d)+(?:[-/.'’](?:{_LETTER}|\d)+)*\+?"
)
_SIGNS = str.maketrans("", "", "™®©")
# Version 17 is also v17 and 17.0.
_VERSION_MARKS = re.compile(r"(?<=\d)\.0(?![\d.])|(?<= )v\.?(?=\d\d?(?![\w-]))")
_JOINERS = re.compile("[-/.'’]")
_SLASH_OR_HYPHEN = re.compile("[-/]")
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
# These have digits, and yet name no model: 1080p, 3x, 4k, 7200rpm, 802.11n.
_FEATURE = re.compile(
    r"(?:480|720|1080|2160)[pi]|\d{1,2}x|[48]k|\d+(?:hz|rpm|dpi|bit|[mg]bps)|80211.*"
)
_ROMAN = {"ii": "2", "iii": "3", "iv": "4", "vi": "6", "vii": "7", "viii": "8", "ix": "9"}


def _spellings(*lines: str) -> dict[str, str]:
    """Each word of a line stands for the line's first."""
    return {word: line.split()[0] for line in lines for word in line.split()}


_COLOURS = _spellings(
    "black blk schwarz noir negro nero preto zwart 黑 黒",
    "white wht weiss blanc blanco bianco branco 白",
    "silver slv silber argent plata 銀 银",
    "grey gray grau gris grigio 灰",
    "red rot rouge rojo rosso 紅色 红色 赤",
    "blue blau bleu azul 藍色 蓝色",
    "green grun vert verde 綠色 绿色",
    "yellow gelb jaune amarillo 黃色 黄色",
    "pink rosa 粉色 粉紅 粉红",
    "purple violet lila 紫",
    "gold 金色",
    "brown braun",
    "orange",
    "cyan",
    "magenta",
)
# Words that makers add to a name to make it another product's.
_EDITIONS = _spellings(
    "pro professional",
    "plus",
    "max",
    "mini",
    "ultra",
    "lite",
    "xl",
    "deluxe dlx",
    "premium prem",
    "platinum",
    "ultimate",
    "enterprise",
    "premier",
    "upgrade upg upgr upgrd",
    "academic acad education edu student",
    "refurbished renewed",
)
_PLATFORMS = _spellings(
    "windows win win32 win64 pc",
    "mac macintosh macos osx",
    "linux",
    "android",
    "xbox",
    "playstation ps2 ps3 ps4 ps5",
    "wii",
)
_USUAL_WORDS = _COLOURS | _EDITIONS | {"std": "standard"}
_USUAL_WORDS |= {word: name for word, name in _PLATFORMS.items() if name in ("windows", "mac")}
_VOWELS = str.maketrans("", "", "aeiou")


@dataclass(frozen=True, slots=True)
class Name:
    # In lower case, with no punctuation. A script with no spaces gives pairs of characters.
    words: tuple[str, ...]
    # All of it with no spaces, so that KX-TS108, KX TS108 and KXTS108 are one.
    solid: str
    # The same with no vowels, as shops abbreviate: "mltimdia plyr".
    consonants: str
    # The words that may be model numbers.
    codes: tuple[str, ...]
    numbers: tuple[str, ...]
    sizes: tuple[Size, ...]
    colours: frozenset[str]
    editions: frozenset[str]
    platforms: frozenset[str]


_NONE: frozenset[str] = frozenset()


def read_name(text: str) -> Name:
    text, sizes = take_sizes(fold(text[:MAX_LENGTH]))
    text = _VERSION_MARKS.sub("", text)
    words: list[str] = []
    solid: list[str] = []
    for found in _WORD.finditer(text):
        if run := found["unspaced"]:
            words += [run[start : start + 2] for start in range(max(1, len(run) - 1))]
            solid.append(run)
        else:
            parts = _spelled(found[0])
            words += [_USUAL_WORDS.get(part, part) for part in parts]
            solid += parts
    codes = [word for word in words if _NUMBER.search(word) and not _FEATURE.fullmatch(word)]
    numbers = _NUMBER.findall(text) + [_ROMAN[w] for w in text.split() if w in _ROMAN]
    measured = [f"{size.amount:g}{size.measure}" for size in sizes]
    known = [*words, *(character for word in words if not word.isascii() for character in word)]
    return Name(
        words=_distinct(words + measured),
        solid="".join(solid + measured),
        consonants=consonants("".join(solid)),
        codes=_distinct(codes),
        numbers=_distinct([number.lstrip("0") or "0" for number in numbers]),
        sizes=sizes,
        colours=frozenset(_COLOURS[word] for word in known if word in _COLOURS) or _NONE,
        editions=frozenset(word for word in words if word in _EDITIONS) or _NONE,
        platforms=frozenset(_PLATFORMS[word] for word in words if word in _PLATFORMS) or _NONE,
    )


def fold(text: str) -> str:
    """Without capitals, accents, full-width forms or trade-mark signs."""
    return fold_text(text if text.isascii() else text.translate(_SIGNS))


@lru_cache(maxsize=4096)
def consonants(text: str) -> str:
    return text.translate(_VOWELS)


def _spelled(word: str) -> list[str]:
    """Punctuation joins the parts of a model number, and separates ordinary words."""
    if word.endswith("+"):
        return [*_spelled(word[:-1]), "plus"]
    if word.isalnum():
        return [_ROMAN.get(word, word)]
    parts = [word] if _NUMBER.search(word) else _SLASH_OR_HYPHEN.split(word)
    return [_JOINERS.sub("", part) for part in parts]


def _distinct(words: list[str]) -> tuple[str, ...]:
    return tuple(map(sys.intern, dict.fromkeys(words)))
