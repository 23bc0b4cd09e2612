"""Finds the fields inside a column's texts, such as the date in "Smith, filed May 4, 2024"."""

import re
from collections.abc import Callable, Iterator, Sequence

from desdl_scrapy.wrapper.suggest.forms import DATE, TextForm, form_of, prices_in, usual_form
from desdl_scrapy.wrapper.suggest.values import SuggestedColumn

_Splitter = Callable[[str], Sequence[str] | None]

_MOST = 0.75  # of a column's texts must split in the same way
_DEEPEST = 3
_EDGES = " ,;:|·•–—-/"
_STRONG_DELIMITERS = (" | ", " · ", " • ")
_DELIMITERS = (*_STRONG_DELIMITERS, " – ", " — ", " - ", "; ", ", ", ": ", " / ", ". ", " ")
_BRACKETS = re.compile(r"(.*?)[(\[]([^()\[\]]+)[)\]]([^()\[\]]*)")
_LABEL = re.compile(r"([^\W\d][^:：\d]{0,30})[:：] ?")


def with_fields(column: SuggestedColumn, depth: int = 0) -> list[SuggestedColumn]:
    """The column without its fixed words, and then the columns that it splits into."""
    if column.is_list or not column.cells:
        return [column]
    found = _without_fixed_words(column)
    column = found[0]
    form, share = usual_form(column.texts)
    if depth == _DEEPEST or (form is TextForm.NUMBER and share >= _MOST):
        return found
    for splitter, is_sure in _splitters(column.texts, depth > 0):
        if fields := _split(column, splitter):
            inner = [each for field in fields for each in with_fields(field, depth + 1)]
            for each in found if is_sure else inner:
                each.is_spare = True
            return found + inner
    return found


def other_fields(column: SuggestedColumn) -> Iterator[SuggestedColumn]:
    """The further ways in which the texts split, as spares."""
    if not column.is_list and column.type != "url":
        for splitter, _ in _splitters(column.texts, is_field=False):
            for field in _split(column, splitter):
                field.is_spare = True
                yield field


def _without_fixed_words(column: SuggestedColumn) -> list[SuggestedColumn]:
    """Words that all the texts start or end with name the column. The whole text is a spare."""
    bare = _mapped(column, _trimmed)
    if not bare.cells:
        return [column]
    texts = bare.texts
    label = _LABEL.match(texts[0])
    if label and sum(text.startswith(label[0]) for text in texts) >= _MOST * len(texts) > 1:
        bare = _mapped(bare, lambda text: text.removeprefix(label[0]).strip())
        bare.name = label[1]
        return _without_fixed_words(bare) if bare.cells else [column]
    words = [text.split() for text in texts]
    if len(set(texts)) < 2 or usual_form(texts)[0] is TextForm.PRICE:
        return [bare, *_spare(column, bare)]
    before = _fixed_words(words)
    after = _fixed_words([each[len(before) :][::-1] for each in words])[::-1]
    inner = _mapped(bare, lambda text: _trimmed(_between(text, before, after)))
    form, share = usual_form(inner.texts or [""])
    cuts_a_date = form is not TextForm.DATE and DATE.search(texts[0])
    if not (before or after) or len(inner.cells) < len(texts) or cuts_a_date:
        return [bare, *_spare(column, bare)]
    is_phrase = form is TextForm.CODE and any(" " in text for text in inner.texts)
    if form is TextForm.WORDS or share < _MOST or is_phrase or _is_title(bare):
        return [bare, *_spare(inner, bare)]
    inner.name = " ".join(before + after)
    return [inner, *_spare(bare, inner)]


def _is_title(column: SuggestedColumn) -> bool:
    """The titles on one page may all start alike, and those on the next will not."""
    return column.firsts[0][1].element.closest("h1, h2, h3, h4") is not None


def _spare(column: SuggestedColumn, beside: SuggestedColumn) -> list[SuggestedColumn]:
    if all(column.cells.get(row) == cell for row, cell in beside.cells.items()):
        return []
    return [SuggestedColumn(column.name, column.cells, is_spare=True)]


def _fixed_words(texts: Sequence[Sequence[str]]) -> list[str]:
    """A word with a digit may be another on the next page, as a year is."""
    fixed = []
    for word, *others in zip(*texts, strict=False):
        if any(map(str.isdigit, word)) or any(other != word for other in others):
            break
        fixed.append(word)
    return fixed


def _between(text: str, before: Sequence[str], after: Sequence[str]) -> str:
    words = text.split()
    return " ".join(words[len(before) : len(words) - len(after)])


def _trimmed(text: str) -> str:
    if form_of(text) is TextForm.MARKS:
        return ""  # as in a cell that has only a dash
    is_negative = text[:1] == "-" and text[1:2].strip()
    text = text.rstrip(_EDGES) if is_negative else text.strip(_EDGES)
    is_bracketed = (found := _BRACKETS.fullmatch(text)) and not found[1] and not found[3]
    return text[1:-1].strip() if is_bracketed else text


def _mapped(column: SuggestedColumn, change: Callable[[str], str]) -> SuggestedColumn:
    values = ((row, value.cut(change(value.text))) for row, value in column.firsts)
    changed = SuggestedColumn.of(column.name, values)
    changed.is_spare = column.is_spare
    return changed


def _splitters(texts: Sequence[str], is_field: bool) -> Iterator[tuple[_Splitter, bool]]:
    """Ways to split, the surest first. Where one is sure, the whole text is only a spare."""
    is_short = sum(map(len, texts)) < 120 * len(texts)
    for delimiter in _STRONG_DELIMITERS:
        yield _at(delimiter, str.partition), is_short
    yield _around(lambda text: [date[0] for date in DATE.finditer(text)]), is_short
    if usual_form(texts)[0] is TextForm.DATE:
        return
    if is_short:
        yield _around(prices_in), False
    if usual_form(texts)[0] is TextForm.PRICE:
        return
    if all(text.endswith((")", "]")) for text in texts):
        yield _at_brackets, False
    for delimiter in _DELIMITERS:
        if delimiter == " ":
            yield _at_brackets, False
        for side, partition in ((0, str.partition), (-1, str.rpartition)):
            splitter = _at(delimiter, partition)
            ends = [parts[side] for parts in map(splitter, texts) if parts]
            if ends and _is_field(ends, texts, delimiter):
                yield splitter, is_field and usual_form(texts)[0] is TextForm.CODE


def _is_field(ends: Sequence[str], texts: Sequence[str], delimiter: str) -> bool:
    """Whether what a delimiter cuts off is a field, and not just the first words of a sentence."""
    if delimiter == " ":
        is_phrase = usual_form(texts)[0] is TextForm.WORDS
        is_figure = sum(form_of(end) is not TextForm.WORDS and len(end) > 3 for end in ends)
        return is_phrase and is_figure >= 0.9 * len(texts)
    if sum(form_of(end) is not TextForm.WORDS for end in ends) >= _MOST * len(ends):
        return delimiter != ". " or usual_form(texts)[0] is TextForm.WORDS
    if delimiter == ". ":
        return all(end.isupper() and len(end) > 3 for end in ends)
    return delimiter != ", " or all(text.count(delimiter) == 1 for text in texts)


def _at(delimiter: str, partition: Callable[[str, str], tuple[str, str, str]]) -> _Splitter:
    return lambda text: partition(text, delimiter)[::2] if delimiter in text else None


def _at_brackets(text: str) -> Sequence[str] | None:
    return (found := _BRACKETS.fullmatch(text)) and found.groups()


def _around(find: Callable[[str], Sequence[str]]) -> _Splitter:
    def split(text: str) -> Sequence[str] | None:
        found = find(text)
        return text.rpartition(found[-1]) if found else None

    return split


def _split(column: SuggestedColumn, splitter: _Splitter) -> list[SuggestedColumn]:
    split = [(row, value, splitter(value.text)) for row, value in column.firsts]
    rows = [(row, value, parts) for row, value, parts in split if parts]
    if len(rows) < max(_MOST * len(split), 2):
        return []
    fields = [
        SuggestedColumn.of("", ((row, value.cut(_trimmed(parts[n]))) for row, value, parts in rows))
        for n in range(len(rows[0][2]))
    ]
    for field in fields:
        field.name, field.is_spare = column.name, column.is_spare
    fields = [field for field in fields if 2 * len(field.cells) >= len(rows)]
    if len(fields) == 1 and fields[0].texts == column.texts:
        return []
    return [each for each in fields if len(set(each.texts)) > 1 or not _is_wording(each.texts[0])]


def _is_wording(text: str) -> bool:
    return form_of(text) in (TextForm.WORDS, TextForm.MARKS)
