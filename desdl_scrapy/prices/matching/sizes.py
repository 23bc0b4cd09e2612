"""Sizes in a product's name: 64 GB is 64GB, 1 TB is 1000 GB, and neither is 128 GB."""

import re
from typing import NamedTuple

# For each measure, the spellings of its units by their worth. Metric and imperial are separate
# measures, because shops round freely when they convert.
_MEASURES: dict[str, dict[float, str]] = {
    "gb": {0.001: "mb", 1: "gb gib go gigabyte gigabytes гб", 1000: "tb terabyte terabytes тб"},
    "ml": {1: "ml 毫升 мл", 10: "cl", 1000: "l ltr litre litres liter liters 公升 升 л"},
    "g": {0.001: "mg", 1: "g gr gram grams 公克 克 г", 1000: "kg 公斤 千克 кг"},
    "oz": {1: "oz ounce ounces", 16: "lb lbs"},
    "mm": {1: "mm мм", 10: "cm 公分 厘米 см", 1000: "m meter meters metre metres 公尺 米"},
    "in": {1: "\" '' ” ′′ in inch inches zoll pouces 吋 英寸 寸 インチ"},
    "ft": {1: "ft foot feet"},
    "tick": {1: "' ’ ′"},  # feet by right, and often inches
    "w": {1: "w watt watts вт", 1000: "kw"},
    "v": {1: "v volt volts"},
    "mah": {1: "mah"},
    "mhz": {1: "mhz", 1000: "ghz"},
    "mp": {1: "mp megapixel megapixels"},
    "pk": {1: "pack pk pcs pieces piece count ct 入 件"},
    "user": {1: "user users usr u seat seats license licenses licence licences device devices"},
    "th": {1: "st nd rd th"},  # of an edition, a generation or a school grade
    "port": {1: "port ports"},
}
_UNITS = {
    unit: (measure, worth)
    for measure, units in _MEASURES.items()
    for worth, spellings in units.items()
    for unit in spellings.split()
}
_ANY_UNIT = "|".join(map(re.escape, sorted(_UNITS, key=len, reverse=True)))
_SIZE = re.compile(
    # The end of a model number, as in KX-40W, is no size. Bytes are one even after a word.
    r"(?:(?<![a-z0-9.])(?<![a-z]-)|(?<![0-9.])(?=[0-9]+[gt]b))"
    r"(?P<number>[0-9]{1,3}(?:,[0-9]{3})+|[0-9]{1,6}(?:[.,][0-9]{1,3})?|\.[0-9]{1,3})"
    # After a space, these are the words "in" and "with".
    r"(?! in\b| w/)"
    rf"[ -]?(?P<unit>{_ANY_UNIT})(?![a-z0-9а-я]|-[0-9])"
)
_MEMORY_AS_GRAMS = {f"{2**power}g" for power in range(4, 10)}  # 64G, as shops in Asia write it
_CLOTHING = ("xs", "s", "m", "l", "xl", "xxl")
_CLOTHING_SIZE = re.compile(rf"\bsize:? ({'|'.join(_CLOTHING)})\b")
_PACK_OF = re.compile(r"\b(?:pack|set|box) of ([0-9]+)\b")
_FRACTION = re.compile(r"\b([0-9]{1,3})[ -]([1357])/([248])(?![0-9])")
_THOUSANDS = re.compile(r"(?<=[0-9])(?<!^0),(?=[0-9]{3})")
# Takes in 1024 for 1000, and a 21.6-inch screen that is sold as 22.
_TOLERANCE = 0.025


class Size(NamedTuple):
    measure: str
    amount: float


def take_sizes(text: str) -> tuple[str, tuple[Size, ...]]:
    """Lower-case text without its sizes, and those sizes."""
    sizes = []

    def take(found: re.Match[str]) -> str:
        measure, worth = _UNITS[found["unit"]]
        number = _THOUSANDS.sub("", found["number"]).replace(",", ".")
        sizes.append(Size(measure, round(float(number) * worth, 6)))
        if found[0] in _MEMORY_AS_GRAMS:
            sizes.append(Size("gb", float(number)))
        return " "

    def take_letters(found: re.Match[str]) -> str:
        sizes.append(Size("size", _CLOTHING.index(found[1])))
        return " "

    text = _CLOTHING_SIZE.sub(take_letters, text)
    text = _FRACTION.sub(lambda f: str(int(f[1]) + int(f[2]) / int(f[3])), text)
    return _SIZE.sub(take, _PACK_OF.sub(r"\1 pack", text)), tuple(dict.fromkeys(sizes))


def sizes_differ(these: tuple[Size, ...], those: tuple[Size, ...]) -> bool:
    """Whether, in some measure, each has a size that the other lacks."""
    return bool(these and those and _unanswered(these, those) & _unanswered(those, these))


def _unanswered(these: tuple[Size, ...], those: tuple[Size, ...]) -> set[str]:
    return {this.measure for this in these if not any(_is_near(this, that) for that in those)}


def _is_near(this: Size, that: Size) -> bool:
    if this.measure != that.measure:
        return False
    smaller, larger = sorted((this.amount, that.amount))
    is_cut_short = smaller >= 10 and smaller == int(larger)  # 14.7 megapixels, sold as 14
    return is_cut_short or larger - smaller <= _TOLERANCE * larger
