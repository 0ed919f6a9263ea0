"""HTML, as browsers forgive it: items, paragraphs and cells need not be closed."""

from html.parser import HTMLParser

from triage_swarm.evidence.markup.blocks import Block, Outline

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_LISTS = {"ul", "ol"}
_NOT_CONTENT = {"script", "style", "template", "nav", "svg"}
_BLOCKS = {
    *_HEADINGS,
    *_LISTS,
    *("li", "dl", "dt", "dd", "p", "div", "pre", "blockquote", "hr", "title", "body", "main", "section"),
    *("article", "aside", "header", "footer", "details", "summary", "figcaption", "caption", "table"),
}


def parse(text: str) -> list[Block]:
    outline = Outline()
    title = add_document(outline, text, first_line=1)
    if title and not any(block.kind == "heading" and block.level == 1 for block in outline.blocks):
        return [Block("heading", title, 1), *outline.blocks]
    return outline.blocks


def add_document(outline: Outline, text: str, first_line: int) -> str:
    """Add the blocks of `text` to `outline`, and return its <title>."""
    reader = _Reader(outline, first_line)
    reader.feed(text)
    reader.close()
    return reader.title


class _Reader(HTMLParser):
    def __init__(self, outline: Outline, first_line: int) -> None:
        super().__init__()
        self.title = ""
        self._outline, self._first_line, self._outer_depth = outline, first_line, outline.depth
        self._text: list[str] = []
        self._text_line = 0
        self._element = ""
        self._hidden_by: list[str] = []
        self._lists = 0
        self._columns: list[str] = []
        self._cells: list[list[str]] | None = None
        self._row_line, self._header_row = 0, False

    @property
    def _line(self) -> int:
        return self._first_line + self.getpos()[0] - 1

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _NOT_CONTENT:
            self._hidden_by.append(tag)
        elif self._hidden_by:
            return
        elif tag == "tr":
            self._end_row()
            self._end_text()
            self._cells, self._row_line, self._header_row = [], 0, True
        elif tag in ("td", "th") and self._cells is not None:
            self._cells.append([])
            self._header_row &= tag == "th"
        elif tag == "br" or (tag in _BLOCKS and self._cells is not None):
            self.handle_data("\n")
        elif tag in _BLOCKS:
            self._end_text()
            self._element = tag
            self._lists = 0 if tag in _HEADINGS else self._lists + (tag in _LISTS)
            if tag == "li" or tag in _HEADINGS:
                self._close_item()
            if tag == "li":
                self._outline.open_item(self._line)

    def handle_endtag(self, tag: str) -> None:
        if self._hidden_by:
            if tag == self._hidden_by[-1]:
                self._hidden_by.pop()
        elif tag in ("tr", "table"):
            self._end_row()
            self._columns = self._columns if tag == "tr" else []
        elif tag in _BLOCKS and self._cells is not None:
            self.handle_data("\n")
        elif tag in _BLOCKS:
            self._end_text()
            # An item stays open after </li>, since a nested list is often written there.
            if tag in _LISTS or (tag == "li" and not self._lists):
                self._close_item()
                self._lists = max(self._lists - (tag in _LISTS), 0)

    def handle_data(self, data: str) -> None:
        if self._hidden_by:
            return
        line = self._line + data[: -len(data.lstrip())].count("\n") if data.strip() else 0
        if self._cells:
            self._cells[-1].append(data)
            self._row_line = self._row_line or line
        else:
            self._text.append(data)
            self._text_line = self._text_line or line

    def close(self) -> None:
        super().close()
        self._end_row()
        self._end_text()
        self._outline.close_items(self._outer_depth)

    def _close_item(self) -> None:
        self._outline.close_items(self._outer_depth + max(self._lists - 1, 0))

    def _end_text(self) -> None:
        text, line = "".join(self._text), self._text_line
        if self._element == "title":
            self.title = " ".join(text.split())
        elif self._element in _HEADINGS:
            self._outline.heading(text.strip().rstrip("¶#"), line, _HEADINGS[self._element])
        elif self._element == "pre":
            self._outline.code(text, line)
        else:
            self._outline.paragraph(text, line)
        self._text, self._text_line, self._element = [], 0, ""

    def _end_row(self) -> None:
        cells = ["".join(cell) for cell in self._cells or ()]
        if self._header_row and len(cells) > 1 and not self._columns:
            self._columns = cells
        elif cells:
            self._outline.row(self._columns, cells, self._row_line)
        self._cells = None
