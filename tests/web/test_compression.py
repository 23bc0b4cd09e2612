import gzip
import random
import zlib

import brotli
import pytest

from desdl_scrapy.web.compression import DamagedBodyError, TooLargeError, decompress, zstd

PAGE = random.Random(1).randbytes(60_000).hex().encode()
each_encoding = pytest.mark.parametrize(
    ("encoding", "compress"),
    [
        ("gzip", gzip.compress),
        ("deflate", zlib.compress),
        ("deflate", lambda data: zlib.compress(data, wbits=-15)),
        ("br", lambda data: brotli.compress(data, quality=1)),
        ("zstd", zstd.compress),
        ("GZIP, br", lambda data: brotli.compress(gzip.compress(data), quality=1)),
    ],
)


@each_encoding
def test_a_whole_stream_is_read_and_a_cut_one_is_refused(encoding, compress):
    stream = compress(PAGE)
    assert decompress(stream, encoding, len(PAGE)) == PAGE
    for length in (1, 2, 11, len(stream) // 2, len(stream) - 1):
        with pytest.raises(DamagedBodyError):
            decompress(stream[:length], encoding, len(PAGE))


@each_encoding
def test_a_stream_that_grows_past_the_limit_is_refused(encoding, compress):
    with pytest.raises(TooLargeError):
        decompress(compress(bytes(2_000_000)), encoding, 100_000)


@pytest.mark.parametrize(
    ("encoding", "compress"), [("gzip", gzip.compress), ("zstd", zstd.compress)]
)
def test_streams_end_to_end_are_one_and_bytes_after_them_are_ignored(encoding, compress):
    assert decompress(compress(PAGE) + compress(b"!") + b"\r\n", encoding, 10**6) == PAGE + b"!"


def test_the_start_of_a_cut_stream_is_given_to_one_who_asks_for_it():
    start = decompress(gzip.compress(PAGE)[:30_000], "gzip", 10**6, may_be_cut=True)
    assert start and PAGE.startswith(start)


def test_an_unknown_encoding_and_an_empty_body_pass_as_they_are():
    assert (decompress(b"<p>", "UTF-8", 10), decompress(b"", "gzip", 10)) == (b"<p>", b"")
