"""Only the interface's own script, in a browser on this machine, may use its routes."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# An image, a style sheet or a form cannot send this header, and a script of another origin may
# not. So it tells our script from a source page, which is shown in a frame of our own origin.
OWN_HEADER = "x-desdl-ui"

_LOOPBACK_NAMES = ("127.0.0.1", "localhost")
_RESPONSE_HEADERS = {
    "content-security-policy": "default-src 'self'; object-src 'none'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'",
    "cross-origin-resource-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cache-control": "no-cache",
}


class OriginGuard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_hardened(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _RESPONSE_HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        reason = _refusal(scope) if scope["type"] == "http" else None
        app = PlainTextResponse(reason, 403) if reason else self._app
        await app(scope, receive, send_hardened)


def _refusal(scope: Scope) -> str | None:
    headers = Headers(scope=scope)
    host = headers.get("host", "").lower()
    name, _, port = host.partition(":")  # any port, so that an SSH tunnel works
    if name not in _LOOPBACK_NAMES or not (port or "80").isdecimal():
        return "desdl ui answers only to 127.0.0.1 and localhost"
    if headers.get("origin", f"http://{host}") != f"http://{host}":
        return "desdl ui answers no other origin"
    is_public = scope["method"] in ("GET", "HEAD") and not scope["path"].startswith("/api/")
    return None if is_public or OWN_HEADER in headers else "only the interface may use this route"
