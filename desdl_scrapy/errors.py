"""Errors that say where, what, and how to cure it. The library raises them; interfaces show."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches


@dataclass(frozen=True)
class Location:
    """A line of a file that a user wrote."""

    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class DesdlError(Exception):
    """The work began, and something failed. Every error of ours is one of these."""

    exit_code = 1

    def __init__(self, cause: str, *, at: object = None, cure: str = "") -> None:
        super().__init__(cause)
        self.cause = cause
        self.at = at
        self.cure = cure

    def __str__(self) -> str:
        place = f"{self.at}: " if self.at else ""
        return f"{place}{self.cause}; {self.cure}" if self.cure else f"{place}{self.cause}"


class InputError(DesdlError):
    """A file, an argument or a setting cannot be used as it stands."""

    exit_code = 2


class PageError(DesdlError):
    """One page cannot be fetched, read or acted on. The rest of the work goes on."""


class OverdueError(PageError):
    """A page was not read by its deadline. It would be no quicker a second time."""


class Interruption(BaseException):
    """Unwinds a reading that is past its deadline, through any `except Exception`."""

    place = ""  # what was running


class Keep(Exception):  # noqa: N818 (it is a wish, and no error)
    """Raised by a DESDLet or a pipeline: leave what is stored as it is. Its text is the reason."""


def suggest(name: str, known: Iterable[str]) -> str:
    """The cure for a name that is not known: the nearest one, or else the choices."""
    spellings = {each.casefold(): each for each in known}
    if nearest := get_close_matches(name.casefold(), spellings, n=1):
        return f"did you mean {spellings[nearest[0]]}?"
    return f"choose from {', '.join(spellings.values())}" if spellings else "there are none"


def describe(error: BaseException) -> str:
    return str(error) if isinstance(error, DesdlError) else f"{type(error).__name__}: {error}"
