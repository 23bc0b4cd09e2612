"""The invented products, and which of them each shop has on a given day, at what price."""

import zlib
from dataclasses import dataclass


@dataclass(frozen=True)
class Section:
    key: str
    english: str
    chinese: str


@dataclass(frozen=True)
class Product:
    shelf: Section
    brand: str
    model: str
    english: str
    chinese: str
    dollars: int
    features: tuple[str, ...]


@dataclass(frozen=True)
class StockItem:
    """A product in one shop."""

    number: int
    product: Product
    dollars: float


AUDIO = Section("audio", "Audio", "影音")
COMPUTING = Section("computing", "Computing", "電腦")
HEADPHONES = Section("headphones", "Headphones", "耳機")
SPEAKERS = Section("speakers", "Speakers", "喇叭")
STORAGE = Section("storage", "Storage", "儲存裝置")
KEYBOARDS = Section("keyboards", "Keyboards and mice", "鍵盤滑鼠")
DEPARTMENTS = {AUDIO: (HEADPHONES, SPEAKERS), COMPUTING: (STORAGE, KEYBOARDS)}

# brand | model | in English | in Chinese | US dollars | features
_SHELVES = {
    HEADPHONES: """
        Aurelo|NC-700|Noise Cancelling Headphones|降噪耳機|249|30-hour battery;Folds flat;USB-C
        Aurelo|NC-450|Wireless Headphones|無線耳機|129|24-hour battery;Two devices at once
        Tessary|TB-20|True Wireless Earbuds|真無線耳機|79|Charging case;Splash-proof;Touch keys
        Tessary|SP-35|Sport Earphones|運動耳機|45|Ear hooks;Sweat-proof
        Quillon|HM-880|Studio Monitor Headphones|監聽耳機|159|Closed back;Coiled cable;Soft pouch
        Vantry|GX-510|Gaming Headset|電競耳麥|69|Detachable microphone
    """,
    SPEAKERS: """
        Aurelo|BX-120|Portable Bluetooth Speaker|藍牙喇叭|89|Waterproof;Stereo pairing
        Quillon|BS-404|Bookshelf Speakers|書架喇叭|299|Walnut veneer;Silk tweeter;Sold in pairs
        Quillon|SW-910|Powered Subwoofer|重低音喇叭|379|Ten-inch driver;Auto standby
        Tessary|SB-260|Compact Soundbar|家庭劇院聲霸|149|HDMI ARC;Wall bracket;Night mode
        Vantry|DS-18|Desktop Speakers|桌上型喇叭|39|Powered by USB
        Norvik|CF-330|Conference Speakerphone|會議揚聲器|119|Four microphones;Mute button
    """,
    STORAGE: """
        Norvik|FD-64|Flash Drive 64 GB|隨身碟 64GB|12|Metal body;Key ring
        Norvik|FD-128|Flash Drive 128 GB|隨身碟 128GB|19|Metal body;Key ring;Write lock
        Orsolo|PX-1000|Portable SSD 1 TB|行動固態硬碟 1TB|109|Drop-resistant;Encrypted
        Orsolo|PX-2000|Portable SSD 2 TB|行動固態硬碟 2TB|189|Drop-resistant;Encrypted;Two cables
        Orsolo|MC-256|Memory Card 256 GB|記憶卡 256GB|29|Adapter included
        Norvik|HD-4400|Desktop Hard Drive 4 TB|外接硬碟 4TB|99|Backup software;Quiet fan
    """,
    KEYBOARDS: """
        Vantry|MK-87|Mechanical Keyboard|機械式鍵盤|95|Swappable switches;Backlit;Braided cable
        Vantry|GM-602|Gaming Mouse|電競滑鼠|49|Eight buttons;Adjustable weight
        Pellam|SK-310|Slim Wireless Keyboard|輕薄無線鍵盤|59|Rechargeable;Number pad
        Pellam|VM-75|Vertical Ergonomic Mouse|人體工學滑鼠|42|Thumb rest;Silent clicks
        Pellam|TR-140|Wireless Trackball|無線軌跡球|64|Tilting base
        Orsolo|NP-22|Numeric Keypad|數字鍵盤|24|Aluminium frame;Calculator key
    """,
}


def _product(shelf: Section, line: str) -> Product:
    brand, model, english, chinese, dollars, features = line.strip().split("|")
    return Product(shelf, brand, model, english, chinese, int(dollars), (*features.split(";"),))


PRODUCTS = [
    _product(shelf, line) for shelf, lines in _SHELVES.items() for line in lines.strip().split("\n")
]


def stock_of(shop: str, day: int) -> list[StockItem]:
    """What a shop sells on a day. It lacks three products, and one of those changes daily."""
    start = _stable_random(shop)
    lacking = {(start + 8 * step) % len(PRODUCTS) for step in range(2)}
    lacking.add((start + 16 + day % 7) % len(PRODUCTS))
    return [
        StockItem(1001 + index, product, product.dollars * _markup(shop, product, day))
        for index, product in enumerate(PRODUCTS)
        if index not in lacking
    ]


def _markup(shop: str, product: Product, day: int) -> float:
    """Shops differ by up to a tenth, and each has a different sale every day after the first."""
    usual = 0.95 + _stable_random(shop, product.model) % 11 / 100
    is_on_sale = day > 0 and _stable_random(shop, product.model, day) % 5 == 0
    return usual * 0.85 if is_on_sale else usual


def _stable_random(*seeds: object) -> int:
    """A number that looks random, and is the same on every machine."""
    return zlib.crc32(repr(seeds).encode())
