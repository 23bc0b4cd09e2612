"""The application, and the loopback server that it runs in."""

import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles

from desdl_scrapy.errors import DesdlError, InputError, Location
from desdl_scrapy.ui.guard import OriginGuard
from desdl_scrapy.ui.routes import compare, navigate, pages, query, runs, suggestions, teach
from desdl_scrapy.ui.state import Desk
from desdl_scrapy.ui.workspace import Workspace

HOST = "127.0.0.1"
_CLOSING_SECONDS = 2


def create_app(workspace: Workspace) -> FastAPI:
    desk = Desk(workspace)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        yield
        await desk.close()

    app = FastAPI(lifespan=lifespan, openapi_url=None)
    app.state.desk = desk
    app.add_middleware(OriginGuard)
    app.add_exception_handler(DesdlError, _show_error)
    app.add_exception_handler(RequestValidationError, _show_error)
    for screen in (pages, suggestions, teach, navigate, runs, query, compare):
        app.include_router(screen.router)
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    return app


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        cure = "choose another with --port, or 0 for any free one"
        raise InputError(f"port {port} is in use or not allowed", cure=cure) from error


def serve(app: FastAPI, listener: socket.socket) -> None:
    """Until Ctrl-C, which also stops the runs that were started here."""
    config = uvicorn.Config(
        app,
        log_level="warning",
        ws="none",
        proxy_headers=False,
        timeout_graceful_shutdown=_CLOSING_SECONDS,
    )
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])


def _show_error(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, RequestValidationError):  # FastAPI's own would repeat a password
        first = error.errors()[0]
        error = InputError(first["msg"], at=".".join(map(str, first["loc"][1:])))
    assert isinstance(error, DesdlError)
    shown = {
        "at": str(error.at or ""),
        "line": error.at.line if isinstance(error.at, Location) else None,
        "cause": error.cause,
        "cure": error.cure,
    }
    return JSONResponse(shown, 400)
