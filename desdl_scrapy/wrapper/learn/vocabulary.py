"""The schema.org properties that a column's name stands for."""

from collections.abc import Sequence

from desdl_scrapy.page.page import Page
from desdl_scrapy.wrapper.names import words
from desdl_scrapy.wrapper.structured import structured_data

_COMMON = {
    "name": "name title",
    "description": "description summary",
    "author": "author",
    "keywords": "keyword tag topic",
}
# For each type, its properties and the names that people give to a column of each.
_PROPERTIES = {
    "Product": {
        **_COMMON,
        "brand": "brand",
        "sku": "sku",
        "mpn": "mpn",
        "gtin13": "gtin ean",
        "category": "category",
        "offers.price": "price",
        "offers.priceCurrency": "currency",
    },
    "Recipe": {
        **_COMMON,
        "recipeIngredient": "ingredient",
        "recipeInstructions": "instruction step direction",
        "recipeCategory": "category course",
        "recipeCuisine": "cuisine",
        "nutrition.calories": "calorie",
    },
    "Article": {"headline": "headline title", **_COMMON, "articleSection": "section"},
    "Book": {**_COMMON, "isbn": "isbn", "publisher": "publisher"},
    "JobPosting": {"title": "title", **_COMMON, "hiringOrganization": "company employer"},
}


def property_for(column: str, subject: str) -> str:
    """The path that a column of this name would have in an item of the subject's type, if any."""
    name = " ".join(words(column)).removesuffix("s")
    properties = _PROPERTIES.get(subject, _COMMON if subject else {})
    return next(
        (f"{subject}.{path}" for path, names in properties.items() if name in names.split()), ""
    )


def subject_of(pages: Sequence[Page], columns: Sequence[str]) -> str:
    """The type of what the pages are about: the one they declare, else the one the columns fit."""

    def fit(type: str) -> int:
        return sum(bool(property_for(column, type)) for column in columns)

    declared = [type for page in pages for type in structured_data(page).subjects]
    best, second = sorted(_PROPERTIES, key=fit, reverse=True)[:2]
    if fit(best) > fit(second) and 3 * fit(best) >= 2 * len(columns):
        declared.append(best)
    # Blog software calls every page an article, whatever else it is.
    return max(declared, key=lambda type: (fit(type), type != "Article"), default="")
