"""Text as a browser sends it from a page in some charset."""

import webencodings


def encode(text: str, charset: str) -> bytes:
    """A character that the charset lacks becomes a numeric reference."""
    encoding = webencodings.lookup(charset)
    if encoding is None or encoding.name.startswith(("utf-16", "replacement")):
        encoding = webencodings.UTF8
    data: bytes = webencodings.encode(text, encoding, errors="xmlcharrefreplace")
    return data


def output_name(label: str) -> str | None:
    encoding = webencodings.lookup(label)
    return encoding.name if encoding else None
