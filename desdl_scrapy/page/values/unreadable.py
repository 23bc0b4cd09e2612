"""Why a text is not read as a value."""

from enum import StrEnum


class Reason(StrEnum):
    """Each can follow "because" in a run's summary."""

    NO_NUMBER = "it holds no number"
    SEVERAL_NUMBERS = "it holds several numbers"
    SEVERAL_PRICES = "it holds several prices"
    RANGE = "it is a range"
    GROUPING = "its digits are not grouped as a number's are"
    TOO_LONG = "it is too long"
    FRACTION = "it is not a whole number"
    VULGAR_FRACTION = "it holds a fraction such as ½"
    RAISED = "its raised digits may be cents, a power or a footnote"
    SCALE = "its word of scale can be read in two ways"
    MARK = "its point or comma may mark either decimals or thousands"
    DASH = "its dash may or may not be a minus sign"
    NO_DATE = "it holds no date with a month and a year"
    NO_SUCH_DAY = "the calendar has no such day"
    CALENDAR = "its year is of the Persian or Islamic calendar"
    SEVERAL_DATES = "it holds several dates"
    DAY_OR_MONTH = "it can be read day first or month first"
    NO_ADDRESS = "it is not an address"
    NO_BOOLEAN = "it is neither true nor false"
    LANGUAGE = "it can be read in two ways in the page's language"


class UnreadableError(ValueError):
    def __init__(self, reason: Reason) -> None:
        super().__init__(reason)
        self.reason = reason
