"""A SOCKS proxy on loopback (RFC 1928), by which a browser's every connection passes the guard.

Playwright shows us a page's requests, but not their redirects, its WebSockets, or the address that
Chromium finds for a name.
"""

import asyncio
import ipaddress
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress

from playwright.async_api import ProxySettings

from desdl_scrapy.errors import PageError
from desdl_scrapy.logs import logger
from desdl_scrapy.web.guard import PrivateAddresses

_NO_LOGIN = b"\x05\x00"
_CONNECTED = b"\x05\x00\x00\x01" + bytes(6)
_ADDRESS_LENGTHS = {1: 4, 4: 16}  # a name, the third kind, states its own
_CHUNK_BYTES = 65536


@asynccontextmanager
async def gate(addresses: PrivateAddresses) -> AsyncIterator[ProxySettings]:
    """Serves while the block runs, and gives the proxy for a browser's context."""

    async def admit(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(OSError, EOFError, asyncio.CancelledError):
            host, port = await _destination(reader, writer)
            try:
                address = await addresses.address_of(host)
            except PageError as error:
                logger.warning("A connection of the browser was refused: %s", error)
                return
            if address:
                far_reader, far_writer = await asyncio.open_connection(address, port)
                writer.write(_CONNECTED)
                await asyncio.gather(_copy(reader, far_writer), _copy(far_reader, writer))

    with closing(await asyncio.start_server(admit, "127.0.0.1", 0)) as server:
        port = server.sockets[0].getsockname()[1]
        yield {"server": f"socks5://127.0.0.1:{port}", "bypass": "<-loopback>"}


async def _destination(
    reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> tuple[str, int]:
    _, methods = await reader.readexactly(2)
    await reader.readexactly(methods)
    writer.write(_NO_LOGIN)
    *_, kind = await reader.readexactly(4)
    if kind in _ADDRESS_LENGTHS:
        host = str(ipaddress.ip_address(await reader.readexactly(_ADDRESS_LENGTHS[kind])))
    else:
        host = (await reader.readexactly(ord(await reader.readexactly(1)))).decode("latin-1")
    return host, int.from_bytes(await reader.readexactly(2))


async def _copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with closing(writer), suppress(OSError):
        while chunk := await reader.read(_CHUNK_BYTES):
            writer.write(chunk)
            await writer.drain()
