"""Footnotes, which often hold the one condition that matters."""

import re
from collections.abc import Mapping, Sequence

from triage_swarm.evidence.markup.blocks import Block

_RAISED = str.maketrans("¹²³⁴⁵⁶⁷⁸⁹", "123456789")
_MARKER = r"\[\^?\w{1,12}\]|\*{1,3}|[†‡]{1,2}|[¹²³⁴⁵⁶⁷⁸⁹]|\([1-9a-d]\)"
_NOTE = re.compile(rf"(?:^|(?<=\.) )({_MARKER}):? ?(?=[A-Za-z$£€\d])")


def read_footnotes(blocks: Sequence[Block]) -> dict[str, str]:
    """Return each note's text by its marker."""
    notes: dict[str, str] = {}
    for above, block in zip(blocks, blocks[1:], strict=False):
        # Markdown reads "* Annual billing only" under a table as a list.
        text = f"* {block.text}" if block.kind == "item" and above.kind in ("row", "code") else block.text
        before, *pieces = _NOTE.split(text)
        if not before and block.kind != "row":
            notes |= dict(zip(map(_name, pieces[::2]), pieces[1::2], strict=True))
    return notes


def take_footnotes(text: str, notes: Mapping[str, str]) -> tuple[str, list[str]]:
    """Return the text without its markers, and the notes that they point to."""
    found = []

    def take(marker: re.Match[str]) -> str:
        if note := notes.get(_name(marker[0])):
            found.append(note)
        return "" if note else marker[0]

    return re.sub(rf"(?<=.)(?:{_MARKER})", take, text).strip() if notes else text, found


def _name(marker: str) -> str:
    return marker.strip("[^]()").translate(_RAISED)
