import subprocess
import sys
from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from desdl_scrapy.page.page import Page
from desdl_scrapy.page.values import TYPES, apply_types, convert, why_unconverted
from desdl_scrapy.page.values.dates import parse_date


def page_in(language, body=""):
    return Page(f'<html lang="{language}">{body}', "https://shop.example/a/b")


def value(text, type, language="", body=""):
    converted = convert(text, type, page_in(language, body))
    return converted and converted.value


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("42", 42), ("4.5 stars", 4.5), ("4,5", 4.5), (".5", 0.5), ("0.125", 0.125),
        ("0,125", 0.125), ("1 396 646", 1396646), ("1\u202f396\xa0646,5", 1396646.5),
        ("1.396.646", 1396646), ("1,396,646.25", 1396646.25), ("1’234.50", 1234.5),
        ("12,34,567", 1234567), ("1234.567", 1234.567), ("-3", -3), ("−3,5 °C", -3.5),
        ("１２３．５", 123.5), ("－７", -7), ("١٢٣٫٥", 123.5), ("85 m²", 85), ("No.5", 5),
        ("COVID-19", 19), ("1.2k", 1200), ("3.4M views", 3400000), ("2 million", 2000000),
        ("1.5万", 15000), ("5 km", 5), ("5MB", 5), ("1e-3", 0.001), ("15%", 15),
        ("4.5 out of 5 stars", 4.5), ("8.1/10", 8.1), ("4.5 (120 reviews)", 4.5), ("(120)", 120),
        ("none", None), ("1-20 of 345", None), ("1.2.3", None), ("1,2,3", None), ("1/2", None),
        ("1½", None), ("9" * 5000, None),
    ],
    ids=lambda each: str(each)[:20],
)  # fmt: skip
def test_numbers(text, number):
    assert repr(value(text, "number")) == repr(number)


@pytest.mark.parametrize(
    ("language", "point", "comma"),
    [("", 1.234, 1234), ("en", 1.234, 1234), ("de", 1234, 1.234), ("de_CH", 1.234, 1234)],
)
def test_the_language_settles_three_digits_after_a_mark(language, point, comma):
    assert value("1.234", "number", language) == point
    assert value("1,234", "number", language) == comma


@pytest.mark.parametrize(
    ("text", "integer"),
    [("1.234", 1234), ("1,234 reviews", 1234), ("12.0", 12), ("0", 0), ("4.5", None),
     ("1.234k", 1234), ("9007199254740993", 9007199254740993)],
)  # fmt: skip
def test_integers_are_never_rounded(text, integer):
    assert repr(value(text, "integer")) == repr(integer)


@pytest.mark.parametrize(
    ("text", "price"),
    [
        ("1.299,00 €", (1299, "EUR")), ("NT$1,200", (1200, "TWD")), ("€ 7.450,-", (7450, "EUR")),
        ("7.450,– €", (7450, "EUR")), ("$1,299.50", (1299.5, "$")), ("$.75", (0.75, "$")),
        ("US $12.99", (12.99, "USD")), ("$12 CAD", (12, "CAD")), ("AUD $12", (12, "AUD")),
        ("SGD$5", (5, "SGD")), ("R$ 1.234,56", (1234.56, "BRL")), ("£5", (5, "GBP")),
        ("￥１，２００", (1200, "¥")), ("1,200円(税込)", (1200, "JPY")),
        ("售價1200元", (1200, "元")),
        ("1 299 Kč", (1299, "CZK")), ("199 kr.", (199, "kr")), ("Rs. 1,23,456", (123456, "Rs")),
        ("500 руб.", (500, "руб")), ("CHF 1'299.–", (1299, "CHF")), ("12 SEK", (12, "SEK")),
        ("35€99", (35.99, "EUR")), ("$ 19 . 99", (19.99, "$")), ("-$5.00", (-5, "$")),
        ("$-5", (-5, "$")), ("−5,00 €", (-5, "EUR")), ("Lamp - $5", (5, "$")),
        ("2 for $5", (5, "$")), ("3 £5.50", (5.5, "GBP")), ("20% off: $8", (8, "$")),
        ("$12.99 ($0.50/oz)", (12.99, "$")), ("$5.00$5.00", (5, "$")), ("$1.2M", (1200000, "$")),
        ("$1.5m", (1500000, "$")), ("KWD 1.250", (1.25, "KWD")), ("Price 12", (12, None)),
        ("NOW $5", (5, "$")), ("$5 ALL SIZES", (5, "$")), ("99¢", (0.99, "$")),
        ("50p", (0.5, "GBP")), ("100€ 20 left", None), ("35€ 99", (35.99, "EUR")),
        ("$1, 299", (1299, "$")), ("$12 99", (12.99, "$")),
        ("Free", (0, None)), ("Free shipping", None), ("Call us", None), ("50%", None),
        ("$10 - $20", None), ("$10-20", None), ("Was $20, now $15", None),
    ],
)  # fmt: skip
def test_prices(text, price):
    assert convert(text, "price") == price


@pytest.mark.parametrize(
    ("text", "language", "amount"),
    [("$3.459", "en-US", 3.459), ("1,799 €", "de", 1.799), ("$12.990", "es-CL", 12990),
     ("€1.299", "en", 1299), ("$1,299", "de", 1299), ("1.299 €", "", 1299)],
)  # fmt: skip
def test_a_price_has_three_decimals_only_where_language_and_currency_agree(text, language, amount):
    assert value(text, "price", language) == amount


@pytest.mark.parametrize(
    ("text", "iso"),
    [
        ("3 March 2024", "2024-03-03"), ("Mar. 5th, 2024", "2024-03-05"),
        ("Posted on Tuesday, 5 March 2024 by Ann", "2024-03-05"), ("05-Mar-24", "2024-03-05"),
        ("2024年3月5日", "2024-03-05"), ("２０２４／３／５", "2024-03-05"),
        ("民國113年3月5日", "2024-03-05"), ("2024. 3. 5.", "2024-03-05"),
        ("20240305", "2024-03-05"),
        ("25/12/2024", "2024-12-25"), ("12/25/24", "2024-12-25"), ("01.02.2024", "2024-02-01"),
        ("02/02/2024", "2024-02-02"), ("5. März 2024", "2024-03-05"),
        ("Publié le 1er août 2024", "2024-08-01"), ("5 de marzo de 2024", "2024-03-05"),
        ("5 марта 2024 г.", "2024-03-05"), ("March 2024", "2024-03"), ("marzo 2024", "2024-03"),
        ("25/12/2567", "2024-12-25"),
        ("平成30年3月5日", "2018-03-05"), ("Mar 5, 24", "2024-03-05"), ("Q1 2024", None),
        ("Released March 2024", "2024-03"), ("Tue Mar 05 10:30:00 2024", "2024-03-05T10:30:00"),
        ("(1999)", "1999"), ("2024-03-05T10:30:00.123Z", "2024-03-05T10:30:00+00:00"),
        ("2024-03-05T10:30:00-05:00", "2024-03-05T10:30:00-05:00"),
        ("Tue, 05 Mar 2024 10:30:00 +0100", "2024-03-05T10:30:00+01:00"),
        ("5 March 2024, 10:00-12:00", "2024-03-05T10:00:00"),
        ("March 5, 2024 at 12:05 am", "2024-03-05T00:05:00"),
        ("2024/3/5 下午 3:00", "2024-03-05T15:00:00"), ("1709634600", "2024-03-05T10:30:00+00:00"),
        ("01/02/2024", None), ("30 February 2024", None), ("3 March", None), ("42", None),
        ("soon", None), ("1 March 2024 to 5 March 2024", None), ("3-5 March 2024", None),
        ("2014 ME 2", None), ("2 years", None), ("Monday", None),
    ],
)  # fmt: skip
def test_dates(text, iso):
    assert value(text, "date") == iso


@pytest.mark.parametrize(
    ("language", "body", "iso"),
    [("en-US", "", "2024-01-02"), ("en-GB", "", "2024-02-01"), ("fr", "", "2024-02-01"),
     ("en", "", None), ("en", "<p>12/25/2023", "2024-01-02"),
     ("en-US", "<p>25/12/2023", "2024-02-01"), ("", "<p>25/12/2023<p>12/25/2023", None)],
)  # fmt: skip
def test_the_page_settles_which_figure_is_the_day(language, body, iso):
    assert value("01/02/2024", "date", language, body) == iso


@pytest.mark.parametrize(
    ("text", "language", "clock"),
    [
        ("9 April 2024 10:15 GMT+2", "en", "10:15:00+02:00"),
        ("2024-04-09 10:15 UTC-10", "en", "10:15:00-10:00"),
        ("9 April 2024 10:15 (UTC+5:30) by Ann", "en", "10:15:00+05:30"),
        ("Tue Apr 09 2024 10:15:00 GMT+0200 (CEST)", "en", "10:15:00+02:00"),
        ("Updated 2024-04-09T10:15:00-05:00", "en", "10:15:00-05:00"),
        ("9 April 2024 10:15 IST", "en", "10:15:00"),
        ("9 April 2024 10:15 UTC", "", "10:15:00+00:00"),
        ("9 April 2024 at 7.30pm", "en-GB", "19:30:00"),
        ("7 p.m., April 9, 2024", "en", "19:00:00"),
        ("Posted 9 April 2024 at 7.30 PM by Ann", "en", "19:30:00"),
        ("April 9, 2024 at noon", "en", "12:00:00"), ("9 April 2024, 7pm-9pm", "en", "19:00:00"),
        ("9 April 2024 at 7:30 in the evening", "en", "19:30:00"),
        ("9. April 2024 um 18.45 Uhr", "de", "18:45:00"), ("09.04.2024, 18 Uhr", "de", "18:00:00"),
        ("Publié le 9 avril 2024 à 14h20 par Anne", "fr", "14:20:00"),
        ("9 avril 2024 à 14 h 20", "fr", "14:20:00"), ("09/04/2024 à 14h", "fr", "14:00:00"),
        ("9 de abril de 2024, 3:40 p. m.", "es", "15:40:00"),
        ("9 de abril de 2024 às 14h30", "pt", "14:30:00"),
        ("9 april 2024 kl. 14.30", "sv", "14:30:00"),
        ("2024年4月9日(火) 21時40分", "ja", "21:40:00"), ("2024/4/9 PM 2:26", "ja", "14:26:00"),
        ("2024년 4월 9일 오후 3시 30분", "ko", "15:30:00"), ("2024年4月9日晚8:00", "", "20:00:00"),
        ("9 เม.ย. 2567 เวลา 14.30 น.", "th", "14:30:00"),
        ("9 अप्रैल 2024 11:08 अपराह्न", "hi", "23:08:00"),
        ("9 April 2024 10:15 UTC +2", "en", "10:15:00+02:00"),
        ("9 april 2024 14u20", "nl", "14:20:00"), ("9 avril 2024, 14 h", "fr", "14:00:00"),
        ("9 April 2024, $7.30", "en", ""), ("9 April 2024, 7:30-9pm", "en", ""),
        ("9 April 2024, 7-9pm", "en", ""), ("9 April 2024 - 5 min read", "en", ""),
    ],
)  # fmt: skip
def test_the_time_beside_a_date(text, language, clock):
    assert value(text, "date", language) == f"2024-04-09T{clock}".rstrip("T")


@pytest.mark.parametrize(
    ("text", "language", "iso"),
    [
        ("9 กันยายน 2566", "th", "2023-09-09"), ("9 กันยายน พ.ศ. 2566", "", "2023-09-09"),
        ("9 ก.ย. 66", "th", "2023-09-09"), ("09/09/66", "th", "2023-09-09"),
        ("29 กุมภาพันธ์ 2567", "th", "2024-02-29"), ("กันยายน 2566", "th", "2023-09"),
        ("प्रकाशित 14 जुलाई 2023", "hi", "2023-07-14"), ("令和元年5月1日", "ja", "2019-05-01"),
        ("2024. március 5.", "hu", "2024-03-05"), ("ngày 5 tháng 3 năm 2024", "vi", "2024-03-05"),
        ("5 listopada 2024", "pl", "2024-11-05"), ("5 listopada 2024", "hr", "2024-10-05"),
        ("3 comments - 5 March 2024", "en", "2024-03-05"), ("۱۴۰۲/۰۵/۱۲", "", None),
    ],
)  # fmt: skip
def test_months_and_eras_of_other_languages(text, language, iso):
    assert value(text, "date", language) == iso


@pytest.mark.parametrize(
    ("text", "type", "reason"),
    [
        ("$10-20", "price", "it is a range"), ("5 bis 10 €", "price", "it is a range"),
        ("1-2 million", "number", "it is a range"), ("March 3-5, 2024", "date", "it is a range"),
        ("3 March - 5 April 2024", "date", "it is a range"),
        ("March - April 2024", "date", "it is a range"),
        ("2024年3月3日~5日", "date", "it is a range"),
        ("Was $20, now $15", "price", "it holds several prices"),
        ("Call us", "price", "it holds no number"), ("4.5", "integer", "it is not a whole number"),
        ("01/02/2024", "date", "it can be read day first or month first"),
        ("31.02.2024", "date", "the calendar has no such day"),
        ("1万5", "number", "its word of scale can be read in two ways"),
        ("http://[", "url", "it is not an address"),
    ],
)  # fmt: skip
def test_a_text_that_does_not_convert_has_a_reason(text, type, reason):
    assert convert(text, type) is None
    assert why_unconverted(text, type) == reason


@pytest.mark.parametrize(
    ("text", "language", "amount"),
    [
        ("$ 7 millones", "es", 7e6), ("$ 7 millones", "en", 7e6), ("$ 250 mil", "es", 250e3),
        ("$5 mil", "en", None), ("2 mil millones de euros", "es", 2e9),
        ("R$ 1,2 mi", "pt-BR", 1.2e6),
        ("190 k€", "fr", 190e3), ("190 K€", "", 190e3), ("1,2 M€", "fr", 1.2e6),
        ("190 T€", "de", 190e3), ("2,5 Mkr", "sv", 2.5e6), ("5 MEUR", "en", 5e6),
        ("6,5 млн ₽", "ru", 6.5e6), ("6,500 млн руб.", "ru", 6.5e6), ("650 тыс. ₽", "", 650e3),
        ("₹1.75 Cr", "en-IN", 1.75e7), ("₹45 L", "en-IN", 45e5), ("Rs 1 crore 20 lakh", "", 1.2e7),
        ("Rp 2,5 jt", "id", 2.5e6), ("1 tỷ 200 triệu", "vi", 1.2e9), ("2 triệu 5", "vi", None),
        ("1,5 Billionen €", "de", 1.5e12), ("$1.5 billion", "en", 1.5e9), ("5 ล้านบาท", "th", 5e6),
        ("1万4800円", "ja", 14800), ("1万4,800円", "ja", 14800), ("2億3千5百万円", "ja", 2.35e8),
        ("1万5千円", "", 15000), ("1억 2,000만원", "ko", 1.2e8), ("3万 5000円", "ja", 35000),
        ("$15 T-shirt", "en", 15), ("12 € m²", "en", 12), ("$1.2M 3 beds", "en", 1.2e6),
        ("3 m € 12,99", "en", 12.99),
        ("€ 450.000 k.k.", "nl", 450e3), ("$12 K Cups", "en", None), ("Rp 50.000 M", "id", None),
        ("199:90 kr", "sv", 199.9), ("3억 5,000", "ko", None), ("$-.80", "en", -0.8),
        ("$20 L", "en", 20), ("5조각 3,000원", "ko", 3000), ("$1 million - $2 million", "en", None),
        ("CHF -.80", "de-CH", 0.8), ("Fr. –.50", "de-CH", 0.5), ("-,79 €", "de", 0.79),
        ("CHF-5.50", "de-CH", -5.5), ("46 90 zł", "pl", 46.9), ("Teraz 46 90 zł", "pl", None),
        ("14⁹⁵ €", "de", 14.95), ("Pack of 6 12,99 €", "en", 12.99), ("1,299", "de", None),
    ],
)  # fmt: skip
def test_words_of_scale_parts_and_dashes_belong_to_the_amount(text, language, amount):
    assert value(text, "price", language) == amount


def test_a_relative_date_counts_from_today():
    earliest = date.today() - timedelta(3)
    found = [value("Posted 3 days ago", "date"), value("vor 3 Tagen", "date", "de")]
    assert set(found) <= {str(earliest), str(date.today() - timedelta(3))}


def test_a_url_is_made_absolute():
    assert value("../help?x=1", "url") == "https://shop.example/help?x=1"
    assert convert("../help", "url") is None


def test_each_row_keeps_its_own_currencies_and_failures():
    shop = {
        "Price": "ask",
        "Stock": " ",
        "Offers": [{"Price": "£5", "Code": "007"}, {"Price": "0 €", "Code": "n/a"}],
        "Code": "007",
    }
    assert apply_types(
        shop, {"price": "price", "Offers.Code": "integer", "Stock": "integer"}, None
    ) == {
        "Price": None,
        "Stock": None,
        "Offers": [
            {"Price": 5, "Code": 7, "_currency": {"Price": "GBP"}},
            {
                "Price": 0,
                "Code": None,
                "_currency": {"Price": "EUR"},
                "_unconverted": {"Code": "n/a"},
            },
        ],
        "Code": "007",
        "_unconverted": {"Price": "ask"},
    }
    assert shop["Offers"][0] == {"Price": "£5", "Code": "007"}


def test_a_list_keeps_what_converts_and_loses_nothing():
    assert apply_types(
        {"A": ["£1", "ask", "£2"], "B": ["£1", "2 €"]}, {"A": "price", "B": "price"}, None
    ) == {
        "A": [1, 2],
        "B": [1, 2],
        "_currency": {"A": "GBP", "B": ["GBP", "EUR"]},
        "_unconverted": {"A": ["ask"]},
    }


@pytest.mark.parametrize(
    ("atom", "type", "expected"),
    [(1.234, "number", 1.234), (1.234, "price", 1.234), (3.0, "integer", 3), (7, "text", "7"),
     (3.5, "integer", None), (True, "number", None), (float("nan"), "number", None),
     (1709634600000, "date", "2024-03-05T10:30:00+00:00")],
)  # fmt: skip
def test_values_from_json_are_not_read_as_text(atom, type, expected):
    typed = apply_types({"A": atom}, {"A": type}, page_in("de"))
    assert repr(typed["A"]) == repr(expected)
    assert ("_unconverted" in typed) == (expected is None)


def test_common_values_load_neither_library():
    program = """if True:
        import sys
        from desdl_scrapy.page.values import convert
        assert convert("1.299,00 €", "price") and convert("3 March 2024", "date")
        assert not {"dateparser", "price_parser"} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", program], check=True)


@given(st.integers(-(10**12), 10**12), st.sampled_from([",.", ".,", " ,", "'."]))
def test_an_amount_survives_any_country_s_marks(cents, marks):
    written = f"{cents / 100:,.2f}".translate(str.maketrans(",.", marks))
    assert value(written, "number") == cents / 100
    assert convert(f"{written} €", "price") == (cents / 100, "EUR")


PIECES = [*"0123456789.,-/: $€%()年月日e", "2024", "March", "mars", "ago", "days", "pm", "k", "٣"]


@given(st.lists(st.sampled_from(PIECES) | st.characters()).map("".join), st.sampled_from(TYPES))
def test_any_text_converts_or_does_not(text, type):
    typed = apply_types({"A": text}, {"A": type}, page_in("fr"))
    assert typed["A"] is not None or not text.strip() or typed["_unconverted"] == {"A": text}


def test_a_feeds_date_keeps_its_named_zone():
    assert parse_date("Thu, 03 Dec 2026 08:00:00 EST") == "2026-12-03T08:00:00-05:00"
