"""The words by which pages, and their markup, say what a thing is. Markup is mostly in English."""

import re


def _names(written: str) -> frozenset[str]:
    return frozenset(written.split())


def _phrases(*lines: str) -> re.Pattern[str]:
    return re.compile("|".join(lines), re.IGNORECASE)


FRAME_NAMES = _names(
    """nav navbar navigation menu menubar submenu megamenu subnav sidenav topnav dropdown footer
    contentinfo sidebar complementary breadcrumb breadcrumbs pagination pager paging cookie cookies
    consent modal dialog popup minicart facet facets filters social share sharing masthead topbar"""
)
RELATED_NAMES = _names(
    """related recommended recommendation recommendations recs similar upsell upsells crosssell
    recently viewed suggestions carousel slider swiper slick owl sponsored accessories
    comments commentlist"""
)
RELATED_HEADING = _phrases(
    r"you (?:may|might) (?:also )?(?:like|be interested|need)|also (?:bought|viewed|like)",
    r"^(?:related|similar|recommended|sponsored) |recently viewed|bought together|ähnliche ",
    r"auch gefallen|kauften auch|zuletzt angesehen|aimerez (?:aussi|également)|similaires",
    r"relacionados|similares|te pued[ea]n? (?:interesar|gustar)|semelhantes|correlati",
    r"potrebbe(?:ro)? (?:anche )?(?:piacer|interessar)|gerelateerde|podobne produkty|похожие",
    r"также покупают|benzer ürünler|関連商品|おすすめ商品|相关(?:商品|推荐)|猜你喜欢|관련 상품",
)

NEXT = _phrases(
    r"\b(?:next|older|nächste[rs]?|weiter|vor(?:wärts)?|ältere|suivante?s?|siguientes?",
    r"próxim[ao]s?|seguinte|successiv[aoi]|avanti|prossim[ao]|seguente|volgende|nästa|neste|næste",
    r"seuraava|następn[aey]|dalej|další|ďalšia|nasledujúca|következő|următo\w+|înainte|sonraki",
    r"ileri|sljedeća|sledeća|naslednja|järgmine|nākamā|kitas|següent|selanjutnya|berikutnya|tiếp",
    r"sau|след(?:ующая|ующие|ваща)?|далее|дальше|впер[её]д|наступна|далі|επόμεν\w+|הבא|التالية?",
    r"بعدی)\b|अगला|ถัดไป|下一?[页頁]|[后後]一?[页頁]|次(?:へ|の|ページ)|^\W*次\W*$|다음",
)
PREVIOUS = _phrases(
    r"\b(?:prev|previous|newer|back|first|last|zurück|vorherige|letzte|précédente?|derni[eè]re?",
    r"anterior|[uú]ltim[ao]|precedente|vorige|laatste|poprzednia|ostatnia|назад|пред\w*",
    r"последняя)\b|上一?[页頁]|[末尾首][页頁]|前(?:へ|の)|最後|이전",
)
MORE = _phrases(
    r"\b(?:(?:load|show|view|see) more|more (?:results|products|items|posts|stories|articles)",
    r"mehr (?:laden|anzeigen)|weitere \w+|(?:voir|afficher|charger) plus|(?:ver|cargar",
    r"mostrar) más|(?:ver|carregar|mostrar) mais|(?:mostra|carica) altr[oi]|meer (?:laden|tonen)",
    r"toon meer|pokaż więcej|(?:показать|загрузить) ещ[её]|daha fazla)\b|^more\W*$|もっと見る",
    r"加载更多|더 ?보기",
)
PAGER_NAMES = _names("pagination paginator paginate pager paging pages pagenav pagenavi pagelinks")
CURRENT_NAMES = _names("current active selected cur curr on now")

BUY = _phrases(
    r"add(?:ed)? to (?:\w+ )?(?:cart|basket|bag|trolley)|buy (?:it )?now|in den (?:warenkorb",
    r"einkauf)|au panier|acheter|(?:al|a la|ao) (?:carr\w+|cesta|cesto|bolsa)|à sacola|comprar",
    r"carrello|acquista|in (?:de |het )?winkel|do koszyka|do košíku|kosárba|în coș|i (?:varu",
    r"handle)?k[ou]r[gv]|ostoskoriin|sepete ekle|в корзину|купить|купити|καλάθι|לסל|السلة|カートに",
    r"加入购物车|加入購物車|購買|购买|장바구니|vào giỏ|ke keranjang",
)
SOLD_OUT = _phrases(
    r"out of stock|sold out|(?:currently|temporarily) unavailable|no longer available|not in stock",
    r"discontinued|ausverkauft|nicht (?:mehr )?(?:verfügbar|lieferbar|auf lager|vorrätig)|épuisé",
    r"rupture de stock|indisponible|agotado|sin (?:stock|existencias)|no disponible|esgotado",
    r"indisponível|esaurito|non disponibile|uitverkocht|niet (?:op voorraad|leverbaar)|niedostępny",
    r"vyprodáno|slut i lager|utsolgt|udsolgt|tükendi|stokta yok|нет в наличии|немає в наявності",
    r"^unavailable|(?:item|product|currently) (?:is )?(?:not |un)available|non disponible",
    r"notify me when (?:available|back|in stock)|brak w magazynie|stoc epuizat|elfogyott",
    r"εξαντλήθηκε|אזל|غير متوفر|在庫切れ|売り切れ|缺货|售罄|품절|hết hàng|אינו במלאי",
)
IN_STOCK = _phrases(
    r"\bin stock|^available\b|auf lager|lieferbar|vorrätig|en stock|^disponible|em estoque",
    r"^disponível|^disponibile|op voorraad|^dostępny|skladem|\bi lager|på lager|stokta|в наличии",
    r"в наявності|במלאי|متوفر|在庫あり|有货|còn hàng",
)
SKU_LABEL = _phrases(
    r"\bsku\b|\b(?:item|product|article|art|stock|catalog(?:ue)?|cat|web|style)\.? ?-?(?:(?:code",
    r"number|no|nr|num|id|ref)\b|#)|\basin\b|\b(?:item|style|symbol|indeks)(?=:)",
    r"\b(?:art|арт)\.(?=:? ?\d|:?$)|\bpart (?:number|no\b|#)",
    r"\b(?:artikel|bestell|produkt|varu?e?",
    r"art\.?)[ -]*(?:nummer|nr|code)\b|\br[ée]f(?:[ée]rence)?\b",
    r"\brefer[eê]ncia(?: d?[eo]? ?produ\w+)?|\bc[oó]d(?:igo|ice",
    r"e)?\b\.?(?: d[eoui]l?)?(?: (?:produ\w+|prodotto|art\w+))?|\bn(?:um[eé]ro|°",
    r"º)\.? (?:d\w*[ ']l?'?)?(?:art|ogg|obj)\w+|\b(?:kod|kód|nr|numer) (?:produktu|towaru|zboží",
    r"katalogowy)|\bkods\b|cikkszám|tuotenumero|(?:ürün|stok) kodu|артикул|код (?:товар[ау]",
    r"продукта)|κωδικός(?: προϊόντος)?|מק.ט|קוד מוצר|رمز المنتج|商品(?:コード|番号|编号|編號)|品番",
    r"货号|상품 ?(?:코드|번호)|mã sản phẩm",
)

FORMER_PRICE_NAMES = _names(
    """old was before original orig previous former compare compared strike strikethrough struck
    crossed through rrp msrp uvp retail"""
)
PRESENT_PRICE_NAMES = _names("now current sale special final our new actual offer selling reduced")
OTHER_AMOUNT_NAMES = _names(
    """shipping delivery postage save saving savings installment installments instalment monthly
    finance financing credit unit per tax fee total subtotal cart basket warranty coupon points"""
)
PRICE_NAMES = _names("price prices pricing prix preis precio preco prezzo prijs cena pris prc цена")
FORMER_PRICE = _phrases(
    r"\b(?:was|rrp|msrp|list price|m\.?r\.?p|reg(?:ular)?|original(?:ly)?|retail|compare at",
    r"uvp|statt|alter preis|old price|vorher|avant|au lieu de|antes|pvp|normal|listino|invece di",
    r"van|adviesprijs|было|старая цена)\b|^de:?$|定価|原價|原价",
)
OTHER_AMOUNT = _phrases(
    r"\b(?:sav(?:e|ings?)|off|shipping|delivery|postage|orders?|over|above|under|month(?:ly)?|mo",
    r"per|interest|payments?|credit|approx\w*|spar\w+|versand\w*|monat\w*|raten?|livraison",
    r"[ée]conom\w+|dès|mois|env[ií]o|ahorr\w+|cuotas?|mes|frete|juros|parcelas?|spedizione",
    r"risparmi\w*|verzend\w+|dostawa|доставка|экономия)\b|\d ?x\b|/ ?(?:kg|l|m|100|st|oz|lb)|送料",
    r"运费|/ ?\d+ ?(?:k?g|m?l|m|st)|\b(?:emi|members?|subscri\w+|ab \d+|buy \d+)\b|\d ?\+",
)
# These follow a price, and do not make it a fee.
PRICE_TERMS = _phrases(r"(?:\b(?:zzgl|inkl|incl?|excl?|plus|free|hors|más)\b\.?|\+)(?: \w+){1,3}")
PRESENT_PRICE = _phrases(
    r"\b(?:now|(?:our|your|sale|deal|special) price|jetzt|nur|maintenant|ahora|por|nu|ora)\b|特価"
)
NET_PRICE = _phrases(
    r"(?:\b(?:exc?l?|excluding|plus|zzgl|exkl|ohne|sin|sem|bez)\b\.?|\+) ?(?:vat|gst|tax|mwst|iva",
    r"btw|moms|dph)|\b(?:netto|ht|iva esclusa)\b|税抜|без ндс",
)
