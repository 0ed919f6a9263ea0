"""Footnotes, which often hold the one condition that matters."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise

from triage_swarm.evidence.markup.blocks import Block

_RAISED = str.maketrans("¹²³⁴⁵⁶⁷⁸⁹", "123456789")
_MARKER = r"\[\^?\w{1,12}\]|\*{1,3}|[†‡]{1,2}|[¹²³⁴⁵⁶⁷⁸⁹]|\([1-9a-d]\)"
_NOTE = re.compile(rf"(?:^|(?<=\.) )({_MARKER}):? ?(?=[A-Za-z$£€\d])")


class Footnotes:
    """Two tables may each have a note marked *, so a marker means the next note below it."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        self._notes: dict[str, list[tuple[int, str]]] = defaultdict(list)
        self._position = {id(block): at for at, block in enumerate(blocks)}
        for at, (above, block) in enumerate(pairwise(blocks), 1):
            # Markdown reads "* Annual billing only" under a table as a list.
            is_starred = block.kind == "item" and above.kind in ("row", "code")
            before, *pieces = _NOTE.split(f"* {block.text}" if is_starred else block.text)
            if not before and block.kind != "row":
                for marker, note in zip(pieces[::2], pieces[1::2], strict=True):
                    self._notes[_name(marker)].append((at, note))

    def below(self, blocks: Sequence[Block]) -> dict[str, str]:
        """Return the notes that these blocks point to, by marker."""
        at, text = self._position[id(blocks[0])], " ".join(block.text for block in blocks)
        in_use = {_name(marker) for marker in re.findall(_MARKER, text)} if self._notes else set()
        found = {name: self._notes[name] for name in in_use & self._notes.keys()}
        return {name: notes[min(bisect(notes, (at, "")), len(notes) - 1)][1] for name, notes in found.items()}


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
