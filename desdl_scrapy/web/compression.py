"""Undoes a response's `Content-Encoding`, and tells a whole stream from one that was cut.

The decoders of HTTP libraries return what they can of a cut stream, and do not say so.
"""

import sys
import zlib
from collections.abc import Callable

import brotli

from desdl_scrapy.errors import PageError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

ACCEPT_ENCODING = "gzip, deflate, br, zstd"

_GZIP_START = b"\x1f\x8b"
_ZSTD_START = b"\x28\xb5\x2f\xfd"
_PIECE_BYTES = 16 * 1024


class TooLargeError(PageError):
    def __init__(self) -> None:
        super().__init__("it is over the size limit (DOWNLOAD_MAXSIZE)")


class DamagedBodyError(PageError):
    def __init__(self) -> None:
        super().__init__("its compressed body is cut short or damaged")


def decompress(body: bytes, encodings: str, max_bytes: int, *, may_be_cut: bool = False) -> bytes:
    """A browser ignores an encoding that it does not know, such as "UTF-8", and so does this."""
    for encoding in reversed(encodings.lower().split(",")):
        if body and (decode := _DECODERS.get(encoding.strip())):
            try:
                body, is_whole = decode(body, max_bytes + 1)
            except (zlib.error, brotli.error, zstd.ZstdError) as error:
                raise DamagedBodyError from error
            if len(body) > max_bytes:
                raise TooLargeError
            if not (is_whole or may_be_cut):
                raise DamagedBodyError
    return body


def _members(
    data: bytes,
    room: int,
    new: Callable[[], "zlib._Decompress | zstd.ZstdDecompressor"],
    start: bytes,
) -> tuple[bytes, bool]:
    """A stream may be several, end to end. Any other bytes after its end are ignored."""
    plain, at, stream = bytearray(), 0, new()
    while at < len(data) and len(plain) < room:
        if stream.eof:
            if not data.startswith(start, at):
                break
            stream = new()
        piece = data[at : at + _PIECE_BYTES]  # or each member would copy all that follows it
        plain += stream.decompress(piece, room - len(plain))
        at += len(piece) - len(stream.unused_data)
    return bytes(plain), stream.eof


def _gzip(data: bytes, room: int) -> tuple[bytes, bool]:
    return _members(data, room, lambda: zlib.decompressobj(16 + zlib.MAX_WBITS), _GZIP_START)


def _zstd(data: bytes, room: int) -> tuple[bytes, bool]:
    return _members(data, room, zstd.ZstdDecompressor, _ZSTD_START)


def _deflate(data: bytes, room: int) -> tuple[bytes, bool]:
    """Some servers leave out the two bytes of header that RFC 1950 asks for."""
    has_header = data[0] & 0x0F == 8 and int.from_bytes(data[:2]) % 31 == 0
    stream = zlib.decompressobj(zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS)
    return stream.decompress(data, room), stream.eof


def _brotli(data: bytes, room: int) -> tuple[bytes, bool]:
    stream = brotli.Decompressor()
    return stream.process(data, output_buffer_limit=room), stream.is_finished()


_DECODERS = {"gzip": _gzip, "x-gzip": _gzip, "deflate": _deflate, "br": _brotli, "zstd": _zstd}
