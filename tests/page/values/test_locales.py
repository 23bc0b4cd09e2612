"""Amounts as CLDR writes them, in every locale that Babel has."""

import random
from collections import Counter
from decimal import Decimal

import pytest
from babel import Locale, localedata, numbers

from desdl_scrapy.page.values.numbers import read_number
from desdl_scrapy.page.values.prices import read_price


def currencies_of(locale):
    local = numbers.get_territory_currencies(locale.territory or "")
    return [*local, "USD", "EUR", "JPY", "KWD"]


def written_amounts(locale, chance):
    """Each as (kind, text, value)."""
    digits = chance.choice(["latn", "default"])
    for currency in currencies_of(locale):
        places = numbers.get_currency_precision(currency)
        sign = chance.choice([1, 1, 1, -1])
        amount = sign * Decimal(chance.randrange(1, 10 ** chance.randint(1, 10))).scaleb(-places)
        text = numbers.format_currency(amount, currency, locale=locale, numbering_system=digits)
        yield "price", text, amount
    amount = Decimal(chance.randrange(-(10**6), 10**9)).scaleb(-chance.randint(0, 3))
    yield "number", numbers.format_decimal(amount, locale=locale, numbering_system=digits), amount
    if locale.language == "sw":  # Babel miscounts the zeros of patterns that have a negative form
        return
    for width in ("short", "long", None):
        amount = Decimal(chance.randrange(11, 100)).scaleb(chance.randint(3, 10))
        if width:
            text = numbers.format_compact_decimal(
                amount, format_type=width, locale=locale, fraction_digits=2
            )
            yield "scaled number", text, amount
        else:
            currency = chance.choice(currencies_of(locale)[:-1])
            text = numbers.format_compact_currency(
                amount, currency, locale=locale, fraction_digits=2
            )
            yield "scaled price", text, amount


def read(kind, text, language):
    if "number" in kind:
        return read_number(text, language)
    price = read_price(text, language)
    return price and price.amount


@pytest.mark.parametrize("seed", [1])
def test_an_amount_in_any_locale_is_read_right_or_not_at_all(seed):
    chance = random.Random(seed)
    wrong, tried, right = [], Counter(), Counter()
    for name in sorted(localedata.locale_identifiers()):
        for kind, text, amount in written_amounts(Locale.parse(name), chance):
            value = read(kind, text, name.replace("_", "-"))
            tried[kind] += 1
            right[kind] += value == float(amount)
            if value not in (None, float(amount)):
                wrong.append((name, text, str(amount), value))
    print({kind: f"{right[kind]} of {tried[kind]}" for kind in tried})
    assert wrong == []
    assert right.total() > 0.9 * tried.total()
