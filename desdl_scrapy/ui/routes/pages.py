"""Opening source pages and pointing at them, for Teach and Navigate."""

import mimetypes
import re
from typing import Any
from urllib.parse import urlsplit

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse, JSONResponse
from pydantic import BaseModel

from desdl_scrapy.errors import InputError
from desdl_scrapy.files import MEGABYTE
from desdl_scrapy.page.page import MAX_PAGE_BYTES, Page
from desdl_scrapy.script.targets import Fetch
from desdl_scrapy.ui import picking
from desdl_scrapy.ui.browsing import go, web_address
from desdl_scrapy.ui.client import PersonClient
from desdl_scrapy.ui.sources import Source
from desdl_scrapy.ui.state import TheDesk

router = APIRouter()


class Opening(BaseModel):
    url: str
    beside: str | None = None  # an open page, whose cookies it shares
    render: bool | None = None


class PointedValue(BaseModel):
    node: int
    piece: str = ""
    is_selection: bool = False


@router.post("/api/pages")
async def open_address(desk: TheDesk, opening: Opening) -> Any:
    url = web_address(opening.url)
    origin = desk.sources[opening.beside] if opening.beside else None
    client = (origin and origin.client) or PersonClient(url, desk.workspace.settings)
    source = await go(desk.renderer, client, Fetch(url), render=opening.render)
    return desk.sources.add(source).describe()


@router.post("/api/pages/file")
async def open_file(desk: TheDesk, request: Request, name: str, beside: str = "") -> Any:
    """The browser sends the file's bytes, so no path is ever read."""
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_PAGE_BYTES:
            cause = f"is over the limit of {MAX_PAGE_BYTES // MEGABYTE} MB"
            raise InputError(cause, at=name, cure="check that it is the right file")
    media_type = mimetypes.guess_type(name)[0] or "text/html"
    if not body or not media_type.endswith(("html", "xml", "plain")):
        raise InputError("is not a web page", at=name, cure="save the page as HTML, and open that")
    # A file does not say where it came from, and its links mean nothing without that.
    url = desk.sources[beside].describe()["url"] if beside else ""
    notes = [f"The links in this file are read as if it stood at {url}."] if url else []
    source = Source(Page(bytes(body), url, media_type), name=name, notes=notes)
    return desk.sources.add(source).describe()


@router.get("/api/pages/{id}")
def tree(desk: TheDesk, id: str) -> JSONResponse:
    source = desk.sources[id]
    base = source.page.base_url if source.is_on_web else ""
    return JSONResponse({"base": base, "nodes": source.inert_tree()})


@router.post("/api/pages/{id}/choices")
def choices(desk: TheDesk, id: str, pointing: PointedValue) -> Any:
    source = desk.sources[id]
    element = source.element(pointing.node)
    found = picking.choices(source, element, pointing.piece, is_selection=pointing.is_selection)
    return {"choices": found, "name": picking.column_name(element)}


@router.get("/frame/{id}")
def frame(desk: TheDesk, id: str) -> HTMLResponse:
    """The empty document that a copy is built in. It may load only styles, images and fonts."""
    source = desk.sources[id]
    # A device on the user's network has no certificate, so a request over TLS does not reach it.
    origins, address = "https://*", urlsplit(source.page.url)
    if source.is_on_web and re.fullmatch(r"[A-Za-z0-9._:-]+", address.netloc):
        origins += f" {address.scheme}://{address.netloc}"
    upgrade = "" if address.scheme == "http" else "; upgrade-insecure-requests"
    policy = (
        f"default-src 'none'; style-src 'unsafe-inline' {origins}; img-src data: {origins}; "
        f"font-src data: {origins}; form-action 'none'; frame-ancestors 'self'; "
        f"sandbox allow-same-origin{upgrade}"
    )
    headers = {"content-security-policy": policy, "referrer-policy": "no-referrer"}
    return HTMLResponse(source.doctype, headers=headers)
