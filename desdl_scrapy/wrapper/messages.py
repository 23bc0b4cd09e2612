"""A page's text in a message: short, and with nothing that a terminal would obey."""

from collections.abc import Iterable


def clip(text: str, limit: int = 90) -> str:
    text = "".join(each if each.isprintable() else "\ufffd" for each in text[: limit + 1])
    return text if len(text) <= limit else f"{text[: limit - 1]}…"


def quoted(value: str | None) -> str:
    return "nothing" if value is None else f'"{clip(value, 60)}"'


def printable_lines(lines: Iterable[str]) -> str:
    return "\n".join("".join(filter(str.isprintable, line)) for line in lines)
