"""Compiling the regular expressions that users write, in scripts and in patterns."""

from functools import lru_cache
from math import prod

import regex

from desdl_scrapy.errors import InputError

MAX_REPEAT = 10_000  # the regex package unrolls counted repeats as it compiles

_COUNT = regex.compile(r"(\)\s*)?(?<!\\)\{\s*(\d[\d\s]*)")


@lru_cache(maxsize=4096)
def compile_regex(source: str) -> "regex.Pattern[str]":
    if _unrolled_length(source) > MAX_REPEAT:
        cause = f"{source[:200]!r} has counted repeats that come to over {MAX_REPEAT:,}"
        raise InputError(cause, cure="use + or *")
    try:
        return regex.compile(source)
    except Exception as error:  # the package lets several kinds of error out
        raise InputError(
            f"{source[:200]!r} is not a valid regular expression ({error})",
            cure="put \\ before a sign that stands for itself",
        ) from error


def _unrolled_length(source: str) -> int:
    """An upper bound. Only the count of a group can multiply another count."""
    counts = [
        (bool(end), int("".join(digits.split())[:9])) for end, digits in _COUNT.findall(source)
    ]
    longest = max((count for is_group, count in counts if not is_group), default=1)
    return max(longest, 1) * prod(count or 1 for is_group, count in counts if is_group)
