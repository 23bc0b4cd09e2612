"""The one thing that a page is about, from its structured data and its text together."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

from desdl_scrapy.page.folding import fold_text
from desdl_scrapy.page.tree import collapse
from desdl_scrapy.wrapper import names
from desdl_scrapy.wrapper.structured import Fact, structured_data
from desdl_scrapy.wrapper.suggest import vocabulary
from desdl_scrapy.wrapper.suggest.forms import TextForm, form_of
from desdl_scrapy.wrapper.suggest.outline import HEADINGS, Box, Outline, Zone
from desdl_scrapy.wrapper.suggest.prices import Amount, amounts_on, buy_buttons
from desdl_scrapy.wrapper.suggest.tables import MOST_COLUMNS, column_name, type_of
from desdl_scrapy.wrapper.suggest.values import SuggestedColumn, SuggestedValue

_LEAST_PRICE_SCORE = -1.5
_STOCK_REACH = 60  # leaves after the headline
_CODE = re.compile(
    r"[\s:：#.–-]*((?=[\w./-]*\d|[A-Z-]{3,}$)[A-Za-z0-9][\w./-]{2,39})(?<![./-])(?!\S*\w)"
)
_LABEL_END = re.compile(r"(?: [^\W\d]+[:：])?[ :：#.–-]*")
_GONE = re.compile(r"(?i)out_? ?of_? ?stock|sold_? ?out|discontinued|^oos$")
_PRODUCT_PROPERTIES = ("brand", "gtin13", "gtin", "gtin12", "isbn", "mpn", "image", "description")
_UNTOLD_PROPERTIES = frozenset(
    """name headline url mainEntityOfPage isPartOf publisher potentialAction review comment offers
    sameAs video thumbnailUrl""".split()  # noqa: SIM905
)


def _is_named_code(leaf: Box) -> bool:
    return "sku" in leaf.words or leaf.words >= {"product", "code"}


class Subject:
    """What a page would be about, if it is about one thing. Each part is found when asked for."""

    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._data = structured_data(outline.page)

    @cached_property
    def type(self) -> str:
        """Its schema.org type, if the page declares one."""
        declared = self._data.subjects
        if "Product" in declared or any("product" in f.text.lower() for f in self._meta("og:type")):
            return "Product"
        return max(declared, key=lambda each: len(declared[each].properties), default="")

    @cached_property
    def headline(self) -> Box | None:
        """The heading that agrees best with the page's title, and with the name in its markup."""
        title = self._outline.page.document.select_one("title")
        stated = [fact.text for fact in (*self._facts("name", "headline"), *self._meta("og:title"))]
        known = set(re.findall(r"\w+", fold_text(" ".join([*stated, title.text if title else ""]))))

        def fit(box: Box) -> float:
            words = re.findall(r"\w+", fold_text(box.text))
            shared = sum(word in known for word in words)
            agreement = shared / len(words) * min(shared, 4) / 2 if words else -9
            return agreement + 1.5 * (box.tag == "h1") - bool(box.zone)

        headings = [
            box
            for box in self._outline.boxes
            if 0 < box.size < 300 and not box.run
            if box.tag in HEADINGS or box.words & {"title", "name"}
        ]
        if (best := max(headings, key=fit, default=None)) and fit(best) > 0.5:
            return best
        start = re.split(r" [-–—|:] ", collapse(title.text))[0] if title else ""
        return next((leaf for leaf in self._texts if leaf.run == start), None)

    @cached_property
    def amounts(self) -> list[Amount]:
        return amounts_on(self._outline, self.headline)

    @cached_property
    def price(self) -> Amount | None:
        best = max(self.amounts, key=lambda amount: amount.score, default=None)
        if not best or best.score < _LEAST_PRICE_SCORE:
            return None
        is_stated = best.traits["offered"] or best.traits["tagged"]
        return best if is_stated or not best.traits.get("listed") else None

    @cached_property
    def buttons(self) -> list[Box]:
        return buy_buttons(self._outline)

    def columns(self, is_product: bool) -> list[SuggestedColumn]:
        named = self._facts("name", "headline")[:1]
        name = self.headline.value if self.headline else next(map(SuggestedValue.of, named), None)
        found: dict[str, Sequence[SuggestedValue | None]] = {"name": [name]}
        if is_product:
            found["price"] = [self.price.value if self.price else None]
            found["currency"] = [self._currency()]
            found["sku"] = [self._sku()]
            found["availability"] = [self._availability()]
        subject = self._data.subjects.get(self.type)
        stated = _PRODUCT_PROPERTIES if is_product else subject.properties if subject else ()
        for each in stated:
            if each not in _UNTOLD_PROPERTIES:
                values = list(map(SuggestedValue.of, self._facts(each)))
                is_single = is_product or each == "image"
                found["_".join(names.words(each))] = values[:1] if is_single else values
        said = {value.text for values in found.values() for value in values if value}
        for label, value in self._labelled():
            if value.text not in said or not vocabulary.SKU_LABEL.search(label):
                found.setdefault(column_name(label), [value])
        columns = [
            SuggestedColumn(name, {0: cell}, is_list=len(cell) > 1)
            for name, values in found.items()
            if name and (cell := [value for value in values if value])
        ][:MOST_COLUMNS]
        fixed = {"price": "price", "image": "url", "sku": "text", "name": "text"}
        for column in columns:
            column.type = fixed.get(column.name) or type_of(column, self._outline.page)
        return columns

    def _facts(self, *properties: str) -> list[Fact]:
        return [fact for each in properties for fact in self._data.schema(f"{self.type}.{each}")]

    def _meta(self, *tags: str) -> list[Fact]:
        return [fact for tag in tags for fact in self._data.meta.get(tag, ()) if fact.text]

    @cached_property
    def _texts(self) -> list[Box]:
        """The texts that are the subject's own."""
        aside = Zone.FRAME | Zone.RELATED
        return [leaf for leaf in self._outline.leaves if leaf.run and not leaf.zone & aside]

    def _currency(self) -> SuggestedValue | None:
        """A sign such as $ is of many currencies, so the markup's code comes before it."""
        if not self.price:
            return None
        shown = self.price.currency
        stated = self._facts("offers.priceCurrency", "offers.priceSpecification.priceCurrency")
        stated += self._meta("product:price:currency", "og:price:currency")
        if stated and not (shown and re.fullmatch("[A-Z]{3}", shown)):
            return SuggestedValue.of(stated[0])
        return replace(self.price.value, meaning=shown) if shown else None

    def _sku(self) -> SuggestedValue | None:
        """The code that the page shows under such a label, else the one in its markup."""
        facts = self._facts("sku", "offers.sku", "productID")
        facts += self._meta("product:retailer_item_id")
        stated = [
            SuggestedValue.of(fact).cut(code)
            for fact in facts
            for code in fact.text.removeprefix("sku:").split()[:1]
        ]
        shown = list(self._labelled_codes())
        is_unlabelled = any(leaf.run == each.text for leaf in self._texts for each in stated[:1])
        if len({each.text for each in shown}) > 1 and is_unlabelled:
            shown = [each for each in shown if each.text == stated[0].text]  # the rest are of parts
        agreed = [each for each in shown if any(each.text == other.text for other in stated)]
        return next(iter(agreed or shown[:1] or stated or self._form_codes()), None)

    def _labelled_codes(self) -> Iterator[SuggestedValue]:
        for leaf, following in pairwise([*self._texts, None]):
            label = leaf and len(leaf.run) < 80 and vocabulary.SKU_LABEL.search(leaf.run)
            if (
                not leaf
                or not label
                or len(leaf.run[: label.start()].rpartition("|")[2].split()) > 1
            ):
                continue
            rest = leaf.run[label.end() :]
            if code := _CODE.match(rest):
                yield leaf.value.cut(code[1])
            elif following and _LABEL_END.fullmatch(rest) and (code := _CODE.match(following.run)):
                yield following.value.cut(code[1])

    def _form_codes(self) -> list[SuggestedValue]:
        """A code in an element that is named for it, or in an attribute that is."""
        named = (leaf for leaf in self._texts if _is_named_code(leaf) and _CODE.fullmatch(leaf.run))
        found = [leaf.value for leaf in named]
        for css, attribute in (("[data-sku]", "data-sku"), ("input[name=sku i]", "value")):
            elements = self._outline.page.document.select(css)
            codes = {collapse(each.attr(attribute) or "") for each in elements}
            if len(codes) == 1 and _CODE.fullmatch(code := codes.pop()):
                found.append(SuggestedValue(code, elements[0], attribute))
        return found

    def _availability(self) -> SuggestedValue | None:
        """A product is in stock if any of its offers is."""
        stated = self._facts("offers.availability", "offers.offers.availability")
        stated = stated or self._meta("product:availability", "og:availability")
        if stated:
            fact = min(stated, key=lambda each: bool(_GONE.search(each.text)))
            if not (_GONE.search(fact.text) or vocabulary.SOLD_OUT.search(fact.text)):
                return replace(SuggestedValue.of(fact), meaning="InStock")
            # The markup is often of one size alone, while the page sells the others.
            can_buy = any(each.element.closest("[disabled]") is None for each in self.buttons)
            if not can_buy or any(vocabulary.SOLD_OUT.search(each.run) for each in self._texts):
                return replace(SuggestedValue.of(fact), meaning="OutOfStock")
        start = self.headline.start if self.headline else 0
        for before, leaf in pairwise(self._texts):
            if 0 <= leaf.start - start < _STOCK_REACH and not leaf.zone:
                if vocabulary.SOLD_OUT.search(leaf.run[:50]):
                    # With a button to buy it, the words are of one size, or wait for a script.
                    called = leaf.words | set(
                        names.words(before.run) if before.run.endswith(":") else ()
                    )
                    if not self.buttons or called & {"stock", "availability"}:
                        return replace(leaf.value, meaning="OutOfStock")
                elif len(leaf.run) < 50 and vocabulary.IN_STOCK.search(leaf.run):
                    return replace(leaf.value, meaning="InStock")
        return None

    def _labelled(self) -> Iterator[tuple[str, SuggestedValue]]:
        """The pairs of a definition list or a table of two columns, and "Label: value"."""
        for box in self._outline.boxes:
            if box.zone or box.run:
                continue
            shown = [child for child in box.children if child.size]
            is_row_of_two = box.tag == "tr" and len(shown) == 2
            for label, value in pairwise(shown):
                is_pair = is_row_of_two or (label.tag, value.tag) == ("dt", "dd")
                if label.size <= 40 and value.size <= 200 and (is_pair or label.text.endswith(":")):
                    is_words = form_of(label.text) is TextForm.WORDS
                    if is_words and value.text and not value.text.endswith(":"):
                        yield label.text, value.value
            for line in shown:
                if pair := re.fullmatch(r"([^\W\d][^:.,]{1,24}): (.{1,60})", line.run):
                    yield pair[1], line.value.cut(pair[2])
