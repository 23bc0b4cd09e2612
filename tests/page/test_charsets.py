from urllib.parse import unquote_to_bytes

import pytest

from desdl_scrapy.page import charsets
from desdl_scrapy.page.page import Page
from desdl_scrapy.page.tree import visible_text
from tests.support import Reply

LEGACY = [
    *["gbk", "gb18030", "shift_jis", "euc-jp", "iso-2022-jp", "euc-kr", "big5", "koi8-u"],
    *["iso-8859-2", "windows-874", *(f"windows-{number}" for number in range(1250, 1259))],
]
CHARACTERS = [
    chr(code) for code in (*range(0x80, 0xD800), *range(0xE000, 0x10000), 0x1F600, 0x20021, 0x27607)
]
QUERIES = """lines => lines.split("\\n").map(line => {
    const link = document.createElement("a");
    link.href = "/?" + line;
    return link.search.slice(1);
}).join("\\n")"""


@pytest.mark.parametrize("charset", LEGACY)
def test_every_character_is_encoded_as_chromium_encodes_it(charset, tab, serve):
    site = serve({"/": Reply(b"<p>", headers={"Content-Type": f"text/html; charset={charset}"})})
    tab.goto(site.url)
    runs = ["".join(CHARACTERS[start : start + 16]) for start in range(0, len(CHARACTERS), 16)]
    theirs = map(unquote_to_bytes, tab.evaluate(QUERIES, "\n".join(runs)).split("\n"))

    differences = [
        (run, ours, sent)
        for run, sent in zip(runs, theirs, strict=True)
        if (ours := unquote_to_bytes(charsets.encode(run, charset))) != sent
    ]
    assert differences == []


@pytest.mark.parametrize(
    ("text", "charset"),
    [
        ("すべての商品は税込みの価格です。ご注文から三日ほどでお届けします。", "shift_jis"),
        ("すべての商品は税込みの価格です。ご注文から三日ほどでお届けします。", "euc_jp"),
        ("Все цены указаны с учётом налога. Доставка занимает три дня.", "cp1251"),
        ("所有商品的价格均已含税，下单后三天内送达。", "gbk"),
        ("Café crème à 3 €, déjà préparé", "cp1252"),
        ("Café 東京", "utf-8"),
    ],
)
def test_a_page_that_names_no_charset_is_decoded_by_its_look(text, charset):
    page = Page(f"<p>{text}".encode(charset), content_type="text/html")
    assert visible_text(page.document) == text
    assert page.text == f"<p>{text}"


@pytest.mark.parametrize("charset", ["utf-16", "iso-2022-kr", "no such charset", ""])
def test_utf_8_stands_in_for_a_charset_that_cannot_be_sent(charset):
    assert charsets.encode("é\ud800", charset) == "é\ufffd".encode()
