"""Pages that stand in for the one that was asked for, though they answer 200."""

import re

from desdl_scrapy.page.page import Page
from desdl_scrapy.page.tree import visible_text

_LONGEST_WALL = 1500  # characters of text; an article about captchas is longer
# By language: "are you human?", "not a robot", "access denied" and "too many requests".
_CHALLENGES = (
    r"(?<!re)captcha|you(?: are|.re) (?:a )?human|are you (?:a )?(?:human|robot)|not a (?:ro)?bot",
    r"(?:access|request) (?:is |was )?(?:denied|blocked)|too many requests",
    r"(?:unusual|automated|suspicious) (?:traffic|activity|requests|access)",
    r"checking your browser|enable javascript and cookies|(?:down|closed) for maintenance",
    r"ein mensch (?:sind|bist)|kein (?:roboter|bot)\b|zugriff verweigert|zu viele anfragen",
    r"êtes (?:un )?(?:être )?humain|pas un robot|accès (?:refusé|bloqué)|trop de requêtes",
    r"(?:eres|es) (?:un )?(?:ser )?humano|no (?:soy|eres|es) un robot|acceso denegado",
    r"você é (?:um )?humano|não (?:sou|é) um robô|acesso negado|demasiadas solicitudes",
    r"(?:sei|essere) (?:un )?(?:essere )?umano|non (?:sono|sei) un robot|accesso negato",
    r"een mens bent|geen robot\b|toegang geweigerd|jesteś człowiekiem|nie jeste[mś] robotem",
    r"insan olduğunu|robot (?:değilim|olmadığı)|erişim (?:engellendi|reddedildi)",
    r"вы человек|не робот\b|доступ (?:запрещ[её]н|ограничен)|слишком много запросов",
    r"[您你]是真人|人[机機][验驗][证證]|不是[机機]器人|访问被拒绝|拒絕存取|[过過][于於][频頻]繁",
    r"人間であること|ロボットでは(?:ありません|ない)|アクセスが拒否",
    r"사람인지 확인|로봇이 아닙니다|접근이 (?:거부|차단)|أنك إنسان|لست (?:برنامج )?روبوت",
)
_CHALLENGE = re.compile("|".join(_CHALLENGES), re.IGNORECASE)
_SIGN_IN = re.compile(
    r"(?i)\b(?:(?:log|sign)[ -]?(?:in|on)|anmeld(?:en|ung)|connexion|se connecter|iniciar sesión"
    r"|entrar|accedi|inloggen|logowanie|zaloguj|giriş|вход|войти)\b|登[录入錄]|ログイン|로그인"
)


def wall_of(page: Page) -> str | None:
    """What kind of wall a page is. Ask only about one on which a script found next to nothing."""
    if page.media_type not in ("", "text/html") or len(page.body) > 200_000:
        return None
    text = visible_text(page.document)
    if len(text) > _LONGEST_WALL:
        return None
    if _CHALLENGE.search(text):
        return "a block page"
    # Many ordinary pages have a login box at their side, but are not named for it.
    names = (visible_text(each) for each in page.document.select("title, h1"))
    if page.document.select_one("input[type=password i]") and any(map(_SIGN_IN.search, names)):
        return "a login page"
    return None
