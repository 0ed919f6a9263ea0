"""What is left of a document once its markup is gone."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Literal

from triage_swarm.evidence.markup import inline

# Rows are filled out no further than this, so that a small file cannot describe a huge table.
WIDEST = 64
_HINT_OF_A_VERSION = re.compile(r"\d\.\d")


@dataclass
class Block:
    kind: Literal["heading", "paragraph", "code", "item", "row"]
    # Without its struck parts, unless `struck`. A footnote's marker reads "[^1]".
    text: str
    line: int
    # A heading's rank, or how deep an item is nested. 1 is outermost.
    level: int = 0
    # A row's cells, each with the name of its column. Empty cells are kept.
    cells: tuple[tuple[str, str], ...] = ()
    # Wholly or mostly crossed out. Its text and cells are then kept whole, and are not facts.
    struck: bool = False
    # The words of a struck block that are not crossed out, such as a correction.
    unstruck: str = ""


def single_spaced(text: str) -> str:
    return " ".join(text.split())


def row_text(cells: Sequence[tuple[str, str]]) -> str:
    return "; ".join(f"{column}: {cell}" if column else cell for column, cell in cells if cell)


class Outline:
    """Collects blocks as a parser meets them. Text met inside a list item becomes part of that item."""

    def __init__(self) -> None:
        self._blocks: list[Block] = []
        self._open_items: list[Block] = []

    @property
    def blocks(self) -> list[Block]:
        return [block for block in map(_resolve_marks, self._blocks) if block.text]

    @property
    def depth(self) -> int:
        return len(self._open_items)

    def heading(self, text: str, line: int, level: int) -> None:
        if self._open_items:
            self.paragraph(text, line)
        else:
            self._blocks.append(Block("heading", single_spaced(text), line, level))

    def paragraph(self, text: str, line: int) -> None:
        self.add(Block("paragraph", single_spaced(text), line))

    def code(self, text: str, line: int) -> None:
        self.add(Block("code", text.strip(), line))

    def row(self, columns: Sequence[str], cells: Sequence[str], line: int) -> None:
        columns = columns[: max(len(cells), WIDEST)]
        named = tuple(zip_longest(map(single_spaced, columns), map(single_spaced, cells), fillvalue=""))
        self.add(Block("row", row_text(named), line, cells=named))

    def open_item(self, line: int) -> None:
        parent = self._open_items[-1] if self._open_items else None
        # A parent with no text has no record, so its children take its place.
        level = parent.level if parent else 1
        if parent and parent.text:
            level += 1
        self._open_items.append(Block("item", "", line, level))
        self._blocks.append(self._open_items[-1])

    def close_items(self, depth: int) -> None:
        """Close every item nested deeper than `depth`."""
        del self._open_items[depth:]

    def add(self, block: Block) -> None:
        if not self._open_items:
            self._blocks.append(block)
        elif inline.whole(block.text):
            item = self._open_items[-1]
            item.line = item.line if item.text else block.line
            item.text += f"\n{block.text}" if item.text else block.text


def _resolve_marks(block: Block) -> Block:
    if inline.without_marks(block.text) == block.text:
        return block
    # A row's first cell says what the others are about.
    subject = next((cell for _, cell in block.cells if cell), "")
    said = " ".join(cell for _, cell in block.cells) or block.text
    struck = inline.is_mostly_struck(said) or bool(subject and not inline.unstruck(subject))
    if block.kind == "heading" and _HINT_OF_A_VERSION.search(block.text):
        # A release stands or falls with its number, whatever became of its date.
        struck = not _HINT_OF_A_VERSION.search(inline.unstruck(block.text))
    resolve = inline.whole if struck else inline.unstruck
    if block.cells:
        # Under a struck column name, every cell is struck.
        kept = [(name, cell) for name, cell in block.cells if inline.unstruck(name) or not name]
        cells = tuple((inline.unstruck(name), resolve(cell)) for name, cell in kept)
        return replace(block, text=row_text(cells), cells=cells, struck=struck)
    unstruck = inline.unstruck(block.text) if struck else ""
    return replace(block, text=resolve(block.text), struck=struck, unstruck=unstruck)
