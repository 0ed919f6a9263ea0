"""Write blocks back as Markdown, so that a record can carry its headings, lists and tables."""

import re
from collections.abc import Sequence

from triage_swarm.evidence.markup.blocks import Block


def as_markdown(titles: Sequence[str], blocks: Sequence[Block]) -> str:
    """`titles` are the headings above the blocks, outermost first."""
    pieces = [
        f"{'#' * min(level, 6)} {_escaped(title)}\n\n" for level, title in enumerate(titles, 1) if title
    ]
    for above, block in zip([None, *blocks], blocks, strict=False):
        columns = [column for column, _ in block.cells]
        if block.kind != "row":
            pieces.append(f"\n{_as_markdown(block)}\n")
            continue
        if above is None or [column for column, _ in above.cells] != columns:
            pieces.append("\n" + _table_line(columns) + _table_line(["---"] * len(columns)))
        pieces.append(_table_line([cell for _, cell in block.cells]))
    return "".join(pieces).strip()


def _as_markdown(block: Block) -> str:
    if block.kind == "code":
        return f"````\n{block.text}\n````"
    return (
        f"{'  ' * (block.level - 1)}- {_escaped(block.text)}"
        if block.kind == "item"
        else _escaped(block.text)
    )


def _table_line(cells: Sequence[str]) -> str:
    return f"| {' | '.join(map(_escaped, cells))} |\n"


def _escaped(text: str) -> str:
    return re.sub(r"[\\|<`~]|^[#>*+-](?!-)", r"\\\g<0>", " ".join(text.split()))
