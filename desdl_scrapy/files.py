"""Reading and writing the files that users bring and keep."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO
from urllib.parse import urlsplit

import webencodings

from desdl_scrapy.errors import DesdlError, InputError

MEGABYTE = 1024 * 1024


@contextmanager
def reading(path: Path) -> Iterator[BinaryIO]:
    """Opens a user's file, and words what goes wrong while it is read and decoded."""
    try:
        with path.open("rb") as file:
            yield file
    except OSError as error:
        cause = f"cannot be read ({error.strerror})"
        raise InputError(cause, at=path, cure="check the path") from error
    except UnicodeDecodeError as error:
        raise InputError("is not UTF-8 text", at=path, cure="save it as UTF-8") from error


def local_path(name: Path | str) -> Path:
    """The file that a path or a file: URL names. Any other URL is refused."""
    if isinstance(name, Path) or not re.match(r"(?i)file:|[a-z][a-z0-9+.-]+://", name):
        return Path(name)
    from urllib.request import url2pathname

    url = urlsplit(name, allow_fragments=False)
    if url.scheme != "file" or url.netloc not in ("", "localhost"):
        place = f"{url.scheme}://{url.hostname}"  # the rest may hold a password
        raise InputError("is not on this machine", at=place, cure="give a path, or file:///PATH")
    return Path(url2pathname(url.path))


def is_file(path: Path) -> bool:
    """False, where pathlib would raise, for a name that is too long to be a file's."""
    return os.path.isfile(path)  # noqa: PTH113


def read_bytes(path: Path, limit: int) -> bytes:
    with reading(path) as file:
        data = file.read(limit + 1)
    if len(data) > limit:
        cause = f"is over the limit of {limit / MEGABYTE:g} MB"
        raise InputError(cause, at=path, cure="check that it is the right file")
    return data


def read_text(path: Path, limit: int = 64 * MEGABYTE) -> str:
    """A file in UTF-8, or in the UTF-16 that its byte-order mark names."""
    data = read_bytes(path, limit)
    try:
        text: str = webencodings.decode(data, "utf-8", errors="strict")[0]
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(
            "this is not UTF-8 text", at=f"{path}:{line}", cure="save the file as UTF-8"
        ) from error
    return text


@contextmanager
def writing(path: Path) -> Iterator[BinaryIO]:
    """Opens a file that replaces `path` only once it is whole, so a failure loses nothing."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as file:
                yield file
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise DesdlError(f"cannot be written ({error.strerror})", at=path) from error
