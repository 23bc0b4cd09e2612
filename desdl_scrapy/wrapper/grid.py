"""An HTML table as a reader sees it: cells in columns, with their spans taken into account."""

from collections import defaultdict

from desdl_scrapy.page.tree import Element, Node, child_elements, visible_text

_MAX_SPAN = 1000  # as in browsers
_HEADER_ROWS = 4  # at the top of a table, among which a header of plain cells is looked for


class Grid:
    """Columns are counted from 1."""

    def __init__(self, table: Element) -> None:
        self.column: dict[Node, int] = {}
        self.turn: dict[Node, int] = {}  # how many cells a reader sees to the left of it
        self.spanned_rows: dict[Node, list[Element]] = defaultdict(list)  # below the cell's own
        self._headers: dict[Node, dict[int, Element]] = {}
        header: dict[int, Element] = {}
        for section in child_elements(table):
            spanning: dict[int, tuple[Element, int]] = {}
            for row in _children(section, "tr"):
                cells = self._place(row, spanning)
                if self._is_header(cells, is_first=not header):
                    header = cells
                else:
                    self._headers[row] = header if _fits(cells, header) else {}

    def header_of(self, cell: Element) -> Element | None:
        """The cell that names this one's column, in the nearest header row above it."""
        header = self._headers.get(cell.parent) if cell.parent else None
        return header.get(self.column[cell]) if header and cell in self.column else None

    def _place(self, row: Element, spanning: dict[int, tuple[Element, int]]) -> dict[int, Element]:
        """A row's cells by the column where each starts, with those that reach down into it."""
        cells = {}
        for start, (cell, left) in list(spanning.items()):
            cells[start] = cell
            self.spanned_rows[cell].append(row)
            spanning[start] = cell, left - 1
            if left == 1:
                del spanning[start]
        column = 1
        from_above = list(cells)
        for turn, cell in enumerate(_children(row, "td", "th")):
            while column in cells:
                column += _span_of(cells[column], "colspan")
            cells[column], self.column[cell] = cell, column
            self.turn[cell] = turn + sum(start < column for start in from_above)
            if (rows := _span_of(cell, "rowspan")) > 1:
                spanning[column] = cell, rows - 1
        return cells

    def _is_header(self, cells: dict[int, Element], is_first: bool) -> bool:
        if len(cells) < 2:
            return False
        if all(cell.tag == "th" for cell in cells.values()):
            return True
        if not is_first or len(self._headers) >= _HEADER_ROWS:
            return False
        texts = [visible_text(cell, with_hidden=True) for cell in cells.values()]
        is_wordy = not any(each.isdecimal() for text in texts for each in text)
        return is_wordy and 2 * sum(map(bool, texts)) > len(texts) and max(map(len, texts)) <= 60


def _fits(cells: dict[int, Element], header: dict[int, Element]) -> bool:
    """A row that is one wide cell, or that has more cells than the header, is not under it."""
    return len(cells) > 1 and len(cells.keys() - header.keys()) <= 1


def _children(parent: Element, *tags: str) -> list[Element]:
    return [each for each in child_elements(parent) if each.tag in tags]


def _span_of(cell: Element, attribute: str) -> int:
    span = (cell.attr(attribute) or "").strip()
    if not span.isdecimal() or len(span) > 5:
        return 1
    return min(int(span), _MAX_SPAN) or (_MAX_SPAN if attribute == "rowspan" else 1)
