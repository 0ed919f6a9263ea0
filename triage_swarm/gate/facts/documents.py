"""Facts from a document. A sentence keeps its headings, and a list item the line that leads its list."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from itertools import count, groupby, pairwise

from triage_swarm.evidence.markup.blocks import Block
from triage_swarm.gate.facts.data import DataReader
from triage_swarm.gate.facts.fact import Fact, Place
from triage_swarm.gate.facts.footnotes import Footnotes, take_footnotes
from triage_swarm.gate.facts.formats import csv_grid, read_data
from triage_swarm.gate.facts.tables import CellRows, table_facts
from triage_swarm.gate.facts.values import scale_named, scaled, ticks_in_words
from triage_swarm.gate.sentences import split_sentences
from triage_swarm.gate.spelling import plain_text

LONGEST_SENTENCE = 480
LONGEST_LEAD = 120
# A line this short, with no full stop, is the title of what follows it.
LONGEST_TITLE = 60
TITLE_LEVEL = 7
NO_LONGER_APPLIES = "No longer applies"


class DocumentReader:
    def __init__(self, blocks: Sequence[Block], place: Place) -> None:
        self._blocks = [block for block in map(_without_struck_text, blocks) if block.text]
        self._notes: Mapping[str, str] = {}
        self._headings = [(-1, title) for title in place]
        self._groups = count()
        # The lead-in of the open list, then each open item, with their levels.
        self._leads: list[tuple[int, str]] = []
        # A remark such as "In thousands", which holds until its section ends.
        self._scale_note, self._scale_depth = "", 0

    @property
    def _place(self) -> Place:
        return tuple(title for _, title in (*self._headings, *self._leads))

    def facts(self) -> Iterator[Fact]:
        runs = [list(run) for _, run in groupby(self._blocks, _run_of)]
        footnotes = Footnotes(self._blocks)
        for run, following in pairwise([*runs, []]):
            self._notes = footnotes.below(run)
            kind, group = run[0].kind, next(self._groups)
            if kind == "row":
                yield from self._table(_grid(run), group, following)
            elif kind == "item":
                yield from self._list(run, group)
            elif kind == "heading":
                yield from self._heading(run[0], group)
            else:
                yield from self._paragraph(run[0], group, following)
            if kind in ("row", "item"):
                self._leads = []

    def _heading(self, block: Block, group: int) -> Iterator[Fact]:
        title = plain_text(block.text)[:LONGEST_SENTENCE]
        self._leads = []
        self._open_heading(title, block.level)
        if len(self._headings) <= self._scale_depth:
            self._scale_note = ""
        self._note_scale(title)
        yield Fact(title, self._place[:-1], group, is_heading=True)

    def _note_scale(self, text: str) -> None:
        if len(text) <= LONGEST_LEAD and scale_named(text):
            self._scale_note, self._scale_depth = text, len(self._headings)

    def _open_heading(self, title: str, level: int) -> None:
        outer = [(rank, name) for rank, name in self._headings if rank < level and name != title]
        self._headings = [*outer, (level, title[:LONGEST_LEAD])]

    def _paragraph(self, block: Block, group: int, following: Sequence[Block]) -> Iterator[Fact]:
        if block.kind == "code" and (data := read_data(block.text)) is not None:
            yield from DataReader(self._groups).read(data, self._place)
        elif block.kind == "code" and (grid := csv_grid(block.text)):
            yield from self._table(grid, group, following)
        else:
            sentences = list(self._sentences(block.text, group, is_prose=True))
            yield from sentences
            last = sentences[-1].value if sentences else ""
            is_title = len(sentences) == 1 and len(last) <= LONGEST_TITLE and last[-1].isalnum()
            leads_on = following and following[0].kind in ("item", "row", "code")
            if leads_on and (is_title or last.endswith(":")):
                self._leads = [(0, last.rstrip(":")[-LONGEST_LEAD:])]
                return
            if is_title and following and following[0].text.endswith(".") and ":" not in last:
                self._open_heading(last, TITLE_LEVEL)
        self._leads = []

    def _list(self, items: Sequence[Block], group: int) -> Iterator[Fact]:
        for item in items:
            self._leads = [(level, lead) for level, lead in self._leads if level < item.level]
            sentences = list(self._sentences(item.text, group, is_prose=False))
            # An item is kept whole where it can be: its later sentences lean on its first.
            if len(sentences) > 1 and len(item.text) <= LONGEST_SENTENCE // 2:
                sentences = [Fact(" ".join(each.value for each in sentences), self._place, group)]
            yield from sentences
            if sentences:
                self._leads.append((item.level, sentences[0].value.rstrip(":.")[:LONGEST_LEAD]))

    def _table(self, grid: CellRows, group: int, following: Sequence[Block]) -> Iterator[Fact]:
        scale_note = self._scale_note
        if following and following[0].kind == "paragraph" and scale_named(following[0].text):
            scale_note = following[0].text
        yield from table_facts(grid, self._place, group, self._notes, scale_note)

    def _sentences(self, text: str, group: int, is_prose: bool) -> Iterator[Fact]:
        for written in split_sentences(text):
            sentence, notes = take_footnotes(written, self._notes)
            sentence = scaled(plain_text(ticks_in_words(sentence)), scale_named(self._scale_note))
            sentence += "".join(f" ({plain_text(note)})" for note in notes if len(note) <= LONGEST_SENTENCE)
            self._note_scale(sentence)
            is_long = len(sentence) > LONGEST_SENTENCE
            pieces = textwrap.wrap(sentence, LONGEST_SENTENCE // 2) if is_long else [sentence]
            for piece in pieces:
                if piece:
                    yield Fact(piece, self._place, group, is_prose=is_prose and not is_long)


def _without_struck_text(block: Block) -> Block:
    if not block.struck:
        return block
    if block.kind == "heading":
        return Block("heading", f"{NO_LONGER_APPLIES}: {block.text}", block.line, block.level)
    return Block(block.kind, block.unstruck, block.line, block.level)


def _run_of(block: Block) -> object:
    """The items of one list, or the rows of one table, make a run. Any other block stands alone."""
    if block.kind == "row":
        return [column for column, _ in block.cells]
    return "list" if block.kind == "item" else id(block)


def _grid(rows: Sequence[Block]) -> CellRows:
    header = [column for column, _ in rows[0].cells]
    lines = [[cell for _, cell in row.cells] for row in rows]
    return [header, *lines] if len(header) > 1 else [["", *header], *(["", *line] for line in lines)]
