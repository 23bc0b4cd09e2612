"""Random nested tables, rendered through random templates, come back from a few examples."""

import random
from dataclasses import dataclass
from itertools import count

import pytest

from desdl_scrapy.page.page import Page
from desdl_scrapy.wrapper.examples import Example, Examples
from desdl_scrapy.wrapper.learn import learn
from desdl_scrapy.wrapper.pattern import Pattern
from desdl_scrapy.wrapper.places import readings_of
from tests.wrapper.teaching import from_listing, page

SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
# How a field is set: each tells its column from the others by a class, a label or an attribute.
FIELDS = [
    '<span class="{name}">{value}</span> ',
    '<p class="{name}">{value}</p>',
    "<div><b>{name}:</b> {value}</div>",
    "<p>{name}: {value}</p>",
    "<dl><dt>{name}</dt><dd>{value}</dd></dl>",
    '<div itemprop="{name}"><font>{value}</font></div>',
    '<img class="{name}" alt="{value}">',
]
LISTS = [
    ('<ul class="{name}">{value}</ul>', "<li>{}</li>", ""),
    ("<p><b>{name}:</b> {value}</p>", '<a href="#">{}</a>', ", "),
    ('<div class="{name}">{value}</div>', "{}", "; "),
]
ROWS = ['<div class="{name}">{value}</div>', "<section>{value}</section>", "{value}", "{value}<hr>"]
TABLES = ["{value}", "<div>{value}</div>", '<div class="{name}-list">{value}</div>']


def word(dice):
    return "".join(dice.choices(SYLLABLES, k=dice.randint(3, 4))).title()


VALUES = [
    word,
    lambda dice: " ".join(word(dice) for _ in range(dice.randint(1, 4))),
    lambda dice: f"${dice.randint(1, 2000):,}.{dice.randint(0, 99):02}",
    lambda dice: str(dice.randint(0, 12)),
]


@dataclass
class Field:
    name: str
    template: str
    make: object
    is_optional: bool = False

    def draw(self, dice, full):
        return self.make(dice)

    def render(self, cell, dice):
        return self.template.format(name=self.name, value=cell)


@dataclass
class List:
    name: str
    style: tuple
    is_optional: bool = True

    def draw(self, dice, full):
        return [word(dice) for _ in range(dice.randint(1 + full, 4))]

    def render(self, cell, dice):
        template, item, separator = self.style
        return template.format(name=self.name, value=separator.join(map(item.format, cell)))


@dataclass
class Rows:
    name: str
    columns: list
    row: str
    template: str
    is_optional: bool = False

    def draw(self, dice, full, least=1):
        """If `full`, the first row has every column, so that the examples show them all."""
        return [
            {
                column.name: column.draw(dice, full and not n)
                for column in self.columns
                if (full and not n) or not column.is_optional or dice.random() < 0.7
            }
            for n in range(dice.randint(least + full, least + 3))
        ]

    def render(self, cell, dice):
        rows = []
        for obj in cell:
            first, *others = [c.render(obj[c.name], dice) for c in self.columns if c.name in obj]
            if self.row.startswith("<") and dice.random() < 0.2:
                dice.shuffle(others)
            rows.append(self.row.format(name=self.name, value=first + "".join(others)))
        return self.template.format(name=self.name, value="\n".join(rows))


def random_table(dice, names, depth):
    heading = f"<h{depth + 2}>{{value}}</h{depth + 2}>"
    columns = [Field(next(names), dice.choice([heading, *FIELDS[:6]]), VALUES[1])]
    for _ in range(dice.randint(1, 3)):
        columns.append(  # noqa: PERF401
            Field(next(names), dice.choice(FIELDS), dice.choice(VALUES), dice.random() < 0.5)
        )
    if dice.random() < 0.4:
        columns.append(List(next(names), dice.choice(LISTS)))
    if depth < 2 and dice.random() < 0.55:
        columns.append(random_table(dice, names, depth + 1))
    return Rows(next(names), columns, dice.choice(ROWS), dice.choice(TABLES))


@pytest.mark.parametrize("seed", range(30))
def test_a_random_table_comes_back(seed):
    dice = random.Random(seed)
    table = random_table(dice, (word(dice).lower() for _ in count()), 0)
    taught, unseen = table.draw(dice, True, 4), table.draw(dice, False, 5)
    main = table.render(taught, dice)
    pattern = from_listing(main, *taught[:3])
    assert pattern.extract(page(main)) == taught
    assert pattern.extract(page(table.render(unseen, dice))) == unseen


TAGS = "div p b a li table tr td h2 span br dl dt dd svg foreignObject o:p select option".split()  # noqa: SIM905
ATTRIBUTES = [
    "",
    "",
    "",
    ' class="a"',
    ' class="1 w-1/2 -"',
    ' id="x:1"',
    ' @go="\\"',
    ' href="/a(b"',
]
TEXTS = ["Ash", "Elm: 4", "4", "$5 (net)", "a, b", " | ", "雾港", "Ash, Elm", "[", "\\"]


def soup(dice):
    def piece():
        tag = dice.choice(TAGS)
        return dice.choice([f"<{tag}{dice.choice(ATTRIBUTES)}>", f"</{tag}>", dice.choice(TEXTS)])

    return "".join(piece() for _ in range(dice.randint(5, 30))) * dice.randint(1, 3)


def nonsense(dice, texts, depth=0):
    def cell():
        kind = dice.random()
        if kind < 0.2 and depth < 2:
            return nonsense(dice, texts, depth + 1)
        return dice.choices(texts, k=dice.randint(1, 3)) if kind < 0.4 else dice.choice(texts)

    return [
        {name: cell() for name in dice.sample("abc", dice.randint(1, 3))}
        for _ in range(dice.randint(1, 3))
    ]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(40))
def test_senseless_examples_on_tag_soup_give_a_pattern_that_can_be_read_back(seed):
    dice = random.Random(seed)
    taught = Page(f"{soup(dice)}<p>Ash</p>")
    elements = taught.document.select("*")
    shown = [p.text for e in elements for each in readings_of(e) for p in each.places(e, taught)]
    hidden = [text for each in elements for name in each.attrs if (text := each.attr(name).strip())]
    texts = [word for text in shown + hidden for word in (text, text.split()[0])]
    example = Example(taught, nonsense(dice, texts), dice.random() < 0.3, dice.random() < 0.3)
    pattern = learn(Examples([example]), [Page(soup(dice))]).pattern
    assert Pattern.from_json(pattern.to_json(), "learned").extract(taught) == pattern.extract(
        taught
    )
