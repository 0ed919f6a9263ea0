"""HTML, as browsers forgive it: items, paragraphs and cells need not be closed."""

import re
from html.parser import HTMLParser

from triage_swarm.evidence.markup import inline
from triage_swarm.evidence.markup.blocks import Block, Outline
from triage_swarm.evidence.markup.html_elements import OpenElements
from triage_swarm.evidence.markup.html_table import HtmlCell, HtmlRow, add_table

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_LISTS = {"ul", "ol"}
_NOT_CONTENT = {"script", "style", "template", "nav", "svg"}
_BLOCKS = {
    *_HEADINGS,
    *_LISTS,
    *("li", "dl", "dt", "dd", "p", "div", "pre", "blockquote", "hr", "title", "body", "main", "section"),
    *("article", "aside", "header", "footer", "details", "summary", "figcaption", "caption"),
}
_TABLE_PARTS = {"table", "thead", "tbody", "tfoot", "tr", "td", "th"}
_LONGEST_SPAN = 1000
_LONGEST_TERMS = 200


def parse(text: str) -> list[Block]:
    outline = Outline()
    reader = HtmlReader(outline)
    reader.read(text, first_line=1)
    blocks = outline.blocks
    if reader.title and not any(block.kind == "heading" and block.level == 1 for block in blocks):
        return [Block("heading", reader.title, 1), *blocks]
    return blocks


class HtmlReader(HTMLParser):
    """Adds HTML to an outline. Markdown hands it a document's HTML piece by piece."""

    def __init__(self, outline: Outline) -> None:
        super().__init__()
        self.title = ""
        self.elements = OpenElements()
        self._outline, self._first_line, self._outer_depth = outline, 1, 0
        self._text: list[str] = []
        self._text_line = 0
        self._element = ""
        self._hidden_by: list[str] = []
        self._lists = 0
        self._term, self._term_line = "", 0
        self._rows: list[HtmlRow] = []
        self._cell: HtmlCell | None = None

    def read(self, text: str, first_line: int) -> None:
        self.reset()
        self._first_line, self._outer_depth = first_line, self._outline.depth
        self._hidden_by, self._lists = [], 0
        self.feed(text)
        self.close()
        self._end_table()
        self._end_text()
        self._end_term()
        self._outline.close_items(self._outer_depth)

    @property
    def _line(self) -> int:
        return self._first_line + self.getpos()[0] - 1

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = {name: value or "" for name, value in attrs}
        if not self._hidden_by:
            self.elements.open(tag, attributes)
            self._start(tag, attributes)
        if tag in _NOT_CONTENT or (tag == "title" and self._hidden_by):
            self._hidden_by.append(tag)

    def handle_endtag(self, tag: str) -> None:
        if self._hidden_by and tag == self._hidden_by[-1]:
            self._hidden_by.pop()
        if self._hidden_by:
            return
        self.elements.close(tag)
        if tag == "sup":
            self._add_text(inline.RAISED_END)
        elif tag == "table":
            self._end_table()
        elif tag in _TABLE_PARTS:
            self._cell = None
        elif tag in _BLOCKS and self._cell:
            self._add_text("\n")
        elif tag in _BLOCKS:
            self._end_text()
            if tag == "dl":
                self._end_term()
            # An item stays open after </li>, since a nested list is often written there.
            if tag in _LISTS or (tag == "li" and not self._lists):
                self._close_item()
            if tag in _LISTS and self._lists:
                self._lists -= 1

    def handle_data(self, data: str) -> None:
        if self._hidden_by == ["style"]:
            self.elements.read_style_sheet(data)
        elif self._hidden_by == ["svg", "title"] and self._cell:
            self._cell.labels.append(data)
        elif not self._hidden_by:
            line = self._line + data[: -len(data.lstrip())].count("\n") if data.strip() else 0
            self._add_text(inline.strike(data) if self.elements.struck and line else data, line)

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag in _TABLE_PARTS:
            self._start_table_part(tag, attributes)
        elif tag == "sup":
            self._add_text(inline.RAISED_START)
        elif tag == "br" or (tag in _BLOCKS and self._cell):
            self._add_text("\n")
        elif tag in _BLOCKS:
            self._end_text()
            if tag in _LISTS or tag in _HEADINGS:
                self._end_term()
            self._element = tag
            if tag in _HEADINGS:
                self._lists = 0
            elif tag in _LISTS:
                self._lists += 1
            if tag == "li" or tag in _HEADINGS:
                self._close_item()
            if tag == "li":
                self._outline.open_item(self._line)
        if self._cell and (label := attributes.get("aria-label") or attributes.get("alt")):
            self._cell.labels.append(label)
            self._rows[-1].line = self._rows[-1].line or self._line

    def _start_table_part(self, tag: str, attributes: dict[str, str]) -> None:
        self._end_text()
        self._cell = None
        if tag == "table":
            self._end_table()
        elif tag == "tr" or not self._rows:
            self._rows.append(HtmlRow())
        if tag in ("td", "th"):
            is_header = tag == "th" or "thead" in self.elements
            self._cell = HtmlCell(
                is_header, _span(attributes.get("colspan")), _span(attributes.get("rowspan"))
            )
            self._rows[-1].cells.append(self._cell)

    def _add_text(self, text: str, line: int = 0) -> None:
        if self._cell:
            self._cell.parts.append(text)
            if line and "b" not in self.elements and "strong" not in self.elements:
                self._cell.all_bold = False
            self._rows[-1].line = self._rows[-1].line or line
        else:
            self._text.append(text)
            self._text_line = self._text_line or line

    def _close_item(self) -> None:
        self._outline.close_items(self._outer_depth + max(self._lists - 1, 0))

    def _end_text(self) -> None:
        text, line = "".join(self._text), self._text_line
        if self._element == "title":
            self.title = " ".join(inline.whole(text).split())
        elif self._element in _HEADINGS:
            self._outline.heading(text.strip().rstrip("¶#"), line, _HEADINGS[self._element])
        elif self._element == "pre":
            self._outline.code(text, line)
        elif self._element == "dt":
            # Terms that follow one another share a definition.
            if len(self._term) > _LONGEST_TERMS:
                self._end_term()
            self._term = f"{self._term}, {text.strip()}" if self._term_line else text.strip()
            self._term_line = self._term_line or line
        elif self._term and line:
            joint = " " if self._term.endswith((":", "?")) else ": "
            self._outline.paragraph(self._term + joint + text, self._term_line or line)
            self._term_line = 0
        else:
            self._outline.paragraph(text, line)
        self._text, self._text_line, self._element = [], 0, ""

    def _end_term(self) -> None:
        """A term that has led no definition yet stands alone, as it does above a list."""
        if self._term_line:
            self._outline.paragraph(self._term, self._term_line)
        self._term, self._term_line = "", 0

    def _end_table(self) -> None:
        add_table(self._outline, self._rows)
        self._rows, self._cell = [], None


def _span(attribute: str | None) -> int:
    digits = re.match(r"\s*([1-9]\d{0,5})", attribute or "")
    return min(int(digits[1]), _LONGEST_SPAN) if digits else 1
