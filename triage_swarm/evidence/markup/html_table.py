"""An HTML table, laid out so that each cell has the name of its column."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from itertools import zip_longest

from triage_swarm.evidence.markup import inline
from triage_swarm.evidence.markup.blocks import WIDEST, Outline, single_spaced

_VALUE = re.compile(r"[^a-z]*\d.*|[^a-z]+|yes|no|n/a", re.I)
_LONGEST_COLUMN_NAME = 40


@dataclass(eq=False)
class HtmlCell:
    is_header: bool = False
    colspan: int = 1
    rowspan: int = 1
    parts: list[str] = field(default_factory=list)
    # What its icons say to a screen reader.
    labels: list[str] = field(default_factory=list)
    all_bold: bool = True

    @cached_property
    def text(self) -> str:
        text = "".join(self.parts)
        return single_spaced(text if inline.has_words(text) else "".join(self.labels[-1:]) + text.strip())


@dataclass
class HtmlRow:
    cells: list[HtmlCell] = field(default_factory=list)
    line: int = 0


def add_table(outline: Outline, rows: list[HtmlRow]) -> None:
    rows = [row for row in _lay_out(rows) if any(cell.text for cell in row.cells)]
    grid = [row for row in rows if not _is_banner(row)]
    unmarked_header = grid[0] if _opens_with_column_names(grid) else None
    header: list[HtmlRow] = []
    columns: list[str] = []
    for row in rows:
        if _is_banner(row):
            outline.paragraph(row.cells[0].text, row.line)
        elif row is unmarked_header or (_is_header(row) and row is not grid[-1]):
            header.append(row)
        else:
            columns, header = _column_names(header) or columns, []
            outline.row(columns, [cell.text for cell in row.cells], row.line)


def _lay_out(rows: list[HtmlRow]) -> list[HtmlRow]:
    """Repeat each cell in every place that it spans."""
    from_above: list[dict[int, HtmlCell]] = [{} for _ in rows]
    for number, row in enumerate(rows):
        places, column = from_above[number], 0
        for cell in row.cells:
            while column in places:
                column += 1
            places[column] = cell
            for spanned in range(column, min(column + cell.colspan, WIDEST)):
                for below in from_above[number : number + cell.rowspan]:
                    below[spanned] = cell
    return [
        HtmlRow([places.get(column) or HtmlCell() for column in range(max(places, default=-1) + 1)], row.line)
        for row, places in zip(rows, from_above, strict=True)
    ]


def _is_banner(row: HtmlRow) -> bool:
    """One cell across the table titles the rows below it."""
    return len(row.cells) > 1 and len(set(row.cells)) == 1


def _is_header(row: HtmlRow) -> bool:
    # The corner above a column of row headers is often an empty <td>.
    corner, *others = row.cells
    return bool(others) and (corner.is_header or not corner.text) and all(cell.is_header for cell in others)


def _opens_with_column_names(grid: list[HtmlRow]) -> bool:
    """Whether a first row of <td>s is a header: it is bold, or it holds names and no values."""
    if len(grid) < 2 or len(grid[0].cells) < 2 or any(cell.is_header for cell in grid[0].cells):
        return False
    first = grid[0].cells
    if all(cell.all_bold for cell in first) and not all(cell.all_bold for cell in grid[1].cells):
        return True
    if any(_VALUE.fullmatch(cell.text) or len(cell.text) > _LONGEST_COLUMN_NAME for cell in first):
        return False
    # Two columns could as well be names and their values.
    return len(first) > 2 or all(_VALUE.fullmatch(row.cells[-1].text) for row in grid[1:])


def _column_names(header: list[HtmlRow]) -> list[str]:
    stacks = zip_longest(*(row.cells for row in header), fillvalue=HtmlCell())
    return [" ".join(cell.text for cell in dict.fromkeys(stack)) for stack in stacks]
