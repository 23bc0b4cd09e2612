"""Invented shops whose goods have few model numbers: software, books and groceries.

Each product has relatives that differ from it in one respect, and each shop words it in its own
way and leaves parts out, so some pairs cannot be told by their names at all.
"""

import random
from collections.abc import Callable, Iterator
from itertools import product

# One product, as the first and the second shop may name it.
Namer = Callable[[random.Random, bool], str]


def terms(text: str) -> list[str]:
    return [each.replace("_", " ") for each in text.split()]


SYLLABLES = [a + b + c for a in "bcdfghklmnprstvw" for b in "aeiou" for c in ("", "n", "r", "l")]
SUBJECTS = terms("""
    photo video music audio home office business tax money web design studio print shop card label
    font clip art math reading typing spanish french german piano guitar chess puzzle world
    history science garden landscape kitchen family tree map travel backup security internet
    antivirus firewall disk drive recovery network server mail fax scan pdf slide movie dvd burner
    converter manager maker creator builder tutor adventure quest empire war racing golf flight
    island castle dragon legend mystery kids school resume legal estate payroll invoice planner
""")
EDITIONS = [
    *(["standard", "std"], ["professional", "pro"], ["deluxe", "dlx"], ["premium", "prem"]),
    *(["platinum"], ["basic"], ["enterprise", "ent"], ["small business", "sb"], ["gold"]),
]
PLATFORMS = {
    "pc": (
        ["", "", "win", "(pc)", "for windows"],
        ["", "", "win 98 me 2000 xp", "for pc", "win32"],
    ),
    "mac": (["(mac)", "mac", "for mac"], ["mac os x 10.3 or higher", "for mac", "macintosh", ""]),
}
PACKAGING = ["(jewel case)", "cd-rom", "dvd", "[old version]", "retail box", "edition"]
SALES_TALK = ["software", "complete package", "full version", "english", "cd", "- retail"]
FOODS = terms("""
    tomato_soup baked_beans peanut_butter olive_oil green_tea ground_coffee oat_milk orange_juice
    corn_flakes dark_chocolate potato_crisps greek_yoghurt pasta_sauce rice_cakes ice_cream
    cereal_bars sparkling_water cat_food hand_soap shampoo
""")
FLAVOURS = terms("""
    original vanilla strawberry lemon mint garlic chilli honey almond coconut caramel smoked
    salted unsalted mild spicy decaf light raspberry ginger
""")


def word(chance: random.Random, vocabulary: int) -> str:
    """A few words are very common and most are rare, as in real names."""
    rank = int(vocabulary ** chance.random())
    return "".join(random.Random(f"{vocabulary}/{rank}").choices(SYLLABLES, k=2 + rank % 2))


def sometimes(chance: random.Random, share: float, *texts: str) -> str:
    return chance.choice(texts) if chance.random() < share else ""


def shortened(chance: random.Random, text: str, share: float) -> str:
    """With some words cut, stripped of vowels, or left out."""
    return " ".join(
        sometimes(chance, 0.7, each[:4], each[0] + each[1:].translate(dict.fromkeys(b"aeiou")))
        if chance.random() < share
        else each
        for each in text.split()
    )


def software(family: random.Random) -> Iterator[Namer]:
    maker = word(family, 150)
    own = [word(family, 9000) for _ in range(family.choice([0, 1, 1, 2]))]
    title = " ".join(own + family.sample(SUBJECTS, family.choice([2, 3]) - bool(own)))
    first = family.choice([0, 0, family.randrange(1, 12), family.randrange(2003, 2008)])
    versions = [first, first + 1] if first else [0]
    editions = family.choice(
        [[[""]], [[""], *family.sample(EDITIONS, 1)], family.sample(EDITIONS, 3)]
    )
    terms = family.choice([[""], [""], ["", "upgrade"], ["", "upgrade", "3", "10"]])
    platforms = family.choice([["pc"], ["pc"], ["mac"], ["pc", "mac"]])
    kinds = list(product(versions, editions, terms, platforms))

    def namer(version: int, edition: list[str], term: str, platform: str) -> Namer:
        def name(chance: random.Random, is_second: bool) -> str:
            spellings = ["{}", "{}", "{}.0", "v{}", "v{}.0"] if version < 99 else ["{}"]
            seats = ["{} user", "{}-user", "{}u", "{} users", "{} licenses"]
            details = [
                sometimes(chance, 0.88 * bool(version), *spellings).format(version),
                sometimes(chance, 0.93, edition[0], *edition),
                chance.choice(seats).format(term) if term.isdigit() else "",
                sometimes(
                    chance, term == "upgrade", "upgrade", "upgrade", "upg", "upgrade version"
                ),
            ]
            chance.shuffle(details)
            details.append(chance.choice(PLATFORMS[platform][is_second]))
            if not is_second:
                start, end = sometimes(chance, 0.4, maker), sometimes(chance, 0.3, *PACKAGING)
                return " ".join([start, shortened(chance, title, 0.06), *details, end])
            sku = str(chance.randrange(10 ** chance.randrange(4, 9))) + sometimes(chance, 0.3, "en")
            firm = f"{maker} {sometimes(chance, 0.6, 'inc', 'software', 'corporation', 'systems')}"
            start = sometimes(chance, 0.75, f"{firm} {sku}", f"{firm} {sku} -", maker)
            talk = [sometimes(chance, 0.2, *SALES_TALK), sometimes(chance, 0.25, *SUBJECTS)]
            return " ".join([start, shortened(chance, title, 0.1), *details, *talk])

        return name

    for kind in family.sample(kinds, min(len(kinds), family.choice([1, 1, 2, 3, 5]))):
        yield namer(*kind)


def books(family: random.Random) -> Iterator[Namer]:
    given, surname, series = word(family, 300), word(family, 3000), word(family, 9000)
    is_series = family.random() < 0.3

    def namer(volume: int) -> Namer:
        forms = ["the {} of {}", "{} {}", "a {} for {}", "the {}", "{} and the {} {}", "{} in {}"]
        words = [family.choice([word(family, 20_000), *family.sample(SUBJECTS, 1)]) for _ in "abc"]
        title = family.choice(forms).format(*words)
        subtitle = family.choice(["a novel", f"how {word(family, 999)} made {word(family, 9999)}"])

        def name(chance: random.Random, is_second: bool) -> str:
            marks = [f"({series} book {volume})", f"({series} #{volume})"]
            rest = [
                sometimes(chance, 0.5, f": {subtitle}"),
                sometimes(chance, 0.6 * is_series, *marks),
            ]
            if not is_second:
                return " ".join(
                    [title, *rest, sometimes(chance, 0.7, f"by {given} {surname}")]
                ).title()
            author = sometimes(chance, 0.8, f"{surname}, {given} -", f"{surname}, {given[0]}.:")
            binding = sometimes(
                chance, 0.5, "paperback", f"({chance.randrange(1990, 2024)}, hardcover)"
            )
            return " ".join([author, title.removeprefix("the "), *rest, binding])

        return name

    yield from map(namer, range(1, family.choice([2, 2, 3, 6])))


def groceries(family: random.Random) -> Iterator[Namer]:
    brand, food = word(family, 400), family.choice(FOODS)
    line, unit = sometimes(family, 0.5, word(family, 2000)), family.choice(["g", "ml"])
    kinds = list(product(family.sample(FLAVOURS, 4), family.sample([150, 250, 400, 500, 750], 2)))

    def namer(flavour: str, amount: int) -> Namer:
        def name(chance: random.Random, is_second: bool) -> str:
            size = sometimes(chance, 0.9, f"{amount}{unit}", f"{amount} {unit}")
            talk = sometimes(chance, 0.3, "fresh", "tasty", "new recipe", "jar", "pack", "flavour")
            parts = [sometimes(chance, 0.8, line), *chance.sample([flavour, food], 2), talk]
            if is_second:
                return f"{brand} {shortened(chance, ' '.join(parts), 0.15)} {size}".upper()
            return " ".join([brand, *parts, size]).title()

        return name

    for kind in family.sample(kinds, family.choice([1, 2, 3, 5])):
        yield namer(*kind)


GOODS = (software, books, groceries)


def named_twice(
    goods: Callable[[random.Random], Iterator[Namer]], size: int, seed: int
) -> list[list[str]]:
    """The two shops' names for each of so many products."""
    chance = random.Random(seed)
    names: list[list[str]] = []
    while len(names) < size:
        names += ([name(chance, False), name(chance, True)] for name in goods(chance))
    return [[" ".join(name.split()) for name in pair] for pair in names[:size]]
