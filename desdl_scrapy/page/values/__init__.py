"""Text from a page as an address, a number, a price or a date."""

from desdl_scrapy.page.values.conversion import TYPES, apply_types, convert, why_unconverted

__all__ = ["TYPES", "apply_types", "convert", "why_unconverted"]
