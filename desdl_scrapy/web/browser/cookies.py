"""The run's session in Playwright's terms, and back."""

from typing import Any

from desdl_scrapy.web.cookies import CookieState
from desdl_scrapy.web.session import Entries, Key


def stored_items(entries: Entries, area: str) -> dict[str, list[dict[str, str]]]:
    """What is in local or in session storage, by origin."""
    origins: dict[str, list[dict[str, str]]] = {}
    for (kind, origin, its_area, name), value in entries.items():
        if (kind, its_area) == ("storage", area) and value is not None:
            origins.setdefault(origin, []).append({"name": name, "value": value})
    return origins


def to_storage_state(entries: Entries) -> dict[str, Any]:
    origins = stored_items(entries, "local").items()
    return {"origins": [{"origin": name, "localStorage": items} for name, items in origins]}


def to_browser_cookie(key: Key, state: CookieState | None) -> Any:
    """A cookie that was deleted is set as one that has expired."""
    _, domain, path, name = key
    state = state or CookieState("", expires=1, secure=False, http_only=False)
    # Python's jar calls a host without a dot "host.local".
    is_dotless = domain.count(".") == 1 and not domain.startswith(".")
    return {
        "name": name,
        "value": state.value or "",
        "domain": domain.removesuffix(".local") if is_dotless else domain,
        "path": path,
        "expires": state.expires or -1,
        "secure": state.secure,
        "httpOnly": state.http_only,
    } | _same_site(state)


def _same_site(state: CookieState) -> dict[str, str]:
    """Chromium would drop a `SameSite=None` cookie that is not secure, but the run has used it."""
    if state.same_site is None or (state.same_site == "None" and not state.secure):
        return {}
    return {"sameSite": state.same_site}


def from_browser_cookies(cookies: list[Any]) -> Entries:
    return {
        ("cookie", _jar_domain(each["domain"]), each["path"], each["name"]): CookieState(
            each["value"],
            int(each["expires"]) if each["expires"] > 0 else None,
            each["secure"],
            each["httpOnly"],
            each.get("sameSite"),
        )
        for each in cookies
    }


def _jar_domain(domain: str) -> str:
    return domain if "." in domain else f"{domain}.local"
