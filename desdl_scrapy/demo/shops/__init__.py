"""Three invented shops on loopback. They sell many of the same things, under different names."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from desdl_scrapy.demo.shops import harbour, kite, lantern
from desdl_scrapy.demo.shops.web import ShopReply, ShopRequest, ShopServer, document, link, missing
from desdl_scrapy.errors import InputError

USUAL_PORT = 8750  # where the scripts in patterns/ look for them

_SHOPS = {"lantern": lantern, "harbour": harbour, "kite": kite}
_STYLE = "main { max-width: 40rem; margin: 4rem auto } dt { font-size: 1.3rem; margin-top: 1.5rem }"


@contextmanager
def serve_shops(port: int = 0, day: int = 0) -> Iterator[str]:
    """Serves /lantern/, /harbour/ and /kite/ as they are on `day`, and gives their origin."""
    try:
        server = ShopServer(port, lambda request: _answer(request, day))
    except OSError as error:
        cause = f"port {port} cannot be used ({error.strerror})"
        raise InputError(cause, cure="choose another with --port") from error
    with server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def _answer(request: ShopRequest, day: int) -> ShopReply:
    match request.path.split("/")[1:]:
        case [""]:
            return _home_page()
        case ["robots.txt"]:
            return ShopReply(b"User-agent: *\nAllow: /\n", headers={"Content-Type": "text/plain"})
        case [name] if name in _SHOPS:
            return ShopReply(status=301, headers={"Location": f"/{name}/"})
        case [name, *path] if name in _SHOPS:
            reply: ShopReply = _SHOPS[name].answer(path, request, day)
            return reply
    return missing()


def _home_page() -> ShopReply:
    """Each shop is described by its module's docstring."""
    shops = "".join(
        f"<dt>{link(f'/{name}/', shop.NAME)}</dt><dd>{shop.__doc__}</dd>"
        for name, shop in _SHOPS.items()
    )
    return document("Demo shops", _STYLE, f"<main><h1>Demo shops</h1><dl>{shops}</dl></main>")
