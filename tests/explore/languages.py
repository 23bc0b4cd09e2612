"""What an invented shop says, in each of its languages. The product knows no word of Basque."""

from typing import NamedTuple


class Language(NamedTuple):
    money: str  # how 1234.5 is written, with {} for the figures
    marks: str  # between thousands, and before cents
    next: str
    previous: str
    buy: str
    code: str
    in_stock: str
    related: str
    log_out: str
    basket: str
    shelves: str  # six, then two departments, then the sale and the whole range
    texts: str  # the pages that sell nothing
    things: str

    def price(self, amount):
        figures = f"{amount:,.2f}" if self.marks[1:] else f"{amount:,.0f}"
        return self.money.format(figures.translate(dict(zip(b",.", self.marks, strict=False))))


def _language(money, marks, words, *lists):
    return Language(money, marks, *words.split("|"), *lists)


LANGUAGES = {
    "en": _language(
        "£{}",
        ",.",
        "Next|Previous|Add to basket|Product code|In stock|You may also like|Sign out|Basket",
        "Kitchen Garden Office Lighting Toys Tools Indoors Outdoors Sale Everything",
        "Story Blog Stockists Terms",
        "kettle lamp stool trowel easel",
    ),
    "de": _language(
        "{} €",
        ".,",
        "Weiter|Zurück|In den Warenkorb|Art.-Nr.|Auf Lager|Ähnliche Artikel|Abmelden|Warenkorb",
        "Küche Garten Büro Leuchten Spielzeug Werkzeug Drinnen Draußen Angebote Sortiment",
        "Geschichte Neuigkeiten Filialen Widerruf",
        "Kessel Lampe Hocker Kelle Staffelei",
    ),
    "fr": _language(
        "{}\xa0€",
        "\u202f,",
        "Suivant|Précédent|Ajouter au panier|Référence|En stock|Produits similaires|Déconnexion"
        "|Panier",
        "Cuisine Jardin Bureau Luminaires Jouets Outils Maison Extérieur Soldes Tout",
        "Histoire Actualités Magasins Mentions",
        "Bouilloire Lampe Tabouret Truelle Chevalet",
    ),
    "pl": _language(
        "{} zł",
        " ,",
        "Następna|Poprzednia|Do koszyka|Kod produktu|Dostępny|Podobne produkty|Wyloguj|Koszyk",
        "Kuchnia Ogród Biuro Lampy Zabawki Narzędzia Dom Plener Promocje Wszystko",
        "Historia Aktualności Salony Regulamin",
        "Czajnik Lampa Stołek Kielnia Sztaluga",
    ),
    "ru": _language(
        "{} руб.",
        " ",
        "Далее|Назад|В корзину|Артикул|В наличии|Похожие товары|Выйти|Корзина",
        "Кухня Сад Офис Свет Игрушки Инструменты Дом Улица Скидки Каталог",
        "История Новости Магазины Оферта",
        "Чайник Лампа Табурет Совок Мольберт",
    ),
    "ja": _language(
        "{}円",
        ",",
        "次へ|前へ|カートに入れる|商品コード|在庫あり|関連商品|ログアウト|カート",
        "台所 園芸 事務 照明 玩具 工具 屋内 屋外 特価 全商品",
        "会社概要 お知らせ 店舗 規約",
        "やかん ランプ 椅子 こて 画架",
    ),
    "eu": _language(
        "{} €",
        ".,",
        "Hurrengoa|Aurrekoa|Saskira gehitu|Erreferentzia|Eskuragarri|Antzekoak|Irten|Saskia",
        "Sukaldea Lorategia Bulegoa Argiak Jostailuak Tresnak Barrua Kanpoa Eskaintzak Dena",
        "Historia Berriak Dendak Baldintzak",
        "Teontzia Lanpara Aulkia Paleta Astoa",
    ),
}
