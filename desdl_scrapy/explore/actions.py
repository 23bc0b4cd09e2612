"""Tells by their words the links that log out, buy or delete. `buttons` needs no words."""

import re
from urllib.parse import unquote, urlsplit

from desdl_scrapy.page.tree import Element, visible_text
from desdl_scrapy.wrapper.suggest import vocabulary

_ACTING_ADDRESS = re.compile(
    r"""(?ix)
    (?<![a-z])(?:(?:log|sign)[-_]?(?:out|off)|abmelden|d[eé]connexion|cerrar[-_]sesi[oó]n
        |unsubscribe|add[-_]?to[-_]?(?:cart|basket|bag|wish|compare|fav)\w*|buy[-_]?now)(?![a-z])
    | /(?:(?:shopping[-_]?)?(?:cart|basket)|checkout|wishlist|warenkorb|panier|carrito|carrinho
        |carrello|winkelwagen|koszyk|add|buy|remove|delete)(?:\.\w+)?(?:[/?]|$)
    | [?&](?:(?:action|do|task|cmd|route|controller)=[^&]*(?:add|buy|cart|delete|remove)
        |add\w{0,8}=)
    """
)
_ACTING_WORDS = re.compile(
    r"(?i)^\W*(?:(?:log|sign)(?: me)?[ -]?(?:out|off)|abmelden|ausloggen|(?:[sm]e )?d[ée]conne\w+"
    r"|salir|sair|cerrar sesión|terminar sessão|esci|disconnetti\w*|uitloggen|afmelden|wyloguj.*"
    r"|logg?a? u[td]|kirjaudu ulos|odhlásit.*|odjava|kijelentkezés|deconectare|çıkış(?: yap)?"
    r"|выйти|выход|вийти|вихід|изход|αποσύνδεση|התנתק\w*|تسجيل (?:ال)?خروج|ログアウト|退出(?:登录)?"
    r"|登出|注销|로그아웃|đăng xuất|keluar|ออกจากระบบ"
    r"|unsubscribe|buy|order(?: now)?|add|delete|remove|add to \w+(?: list)?|kaufen|bestellen)\W*$"
)
# In the class of a link or of its icon, which is mostly English whatever the page's language.
_ACTING_NAME = re.compile(
    r"(?i)(?:log|sign)[-_]?(?:out|off)|add[-_]?to|wishlist|(?<![a-z])(?:cart|basket|buy)(?![a-z-])"
)


def is_action(url: str, link: Element | None = None) -> bool:
    """Whether going there might log out, fill a basket, or change anything else."""
    address = urlsplit(url)
    if _ACTING_ADDRESS.search(unquote(f"{address.path}?{address.query}")):
        return True
    if link is None:
        return False
    words = words_of(link)
    is_buying = len(words) < 25 and vocabulary.BUY.search(words)
    icons = [] if visible_text(link) else link.select("*")
    is_named = any(_ACTING_NAME.search(each.attr("class") or "") for each in (link, *icons))
    return bool(is_buying or is_named or _ACTING_WORDS.search(words) or link.attr("data-method"))


def words_of(link: Element) -> str:
    return visible_text(link) or link.attr("aria-label") or link.attr("title") or ""
