"""Facts from a table. Each cell keeps its row, its column, its footnote and its scale."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

from triage_swarm.gate.facts.fact import Fact, Place, Row, Table
from triage_swarm.gate.facts.footnotes import take_footnotes
from triage_swarm.gate.facts.values import name_in_words, scale_named, scaled, value_in_words
from triage_swarm.gate.spelling import plain_text
from triage_swarm.gate.words import stems

CellRows = Sequence[Sequence[str]]


def table_facts(
    grid: CellRows, place: Place, group: int, notes: Mapping[str, str], scale_note: str
) -> list[Fact]:
    """The grid's first line holds the column names. `scale_note` is a remark such as "In thousands"."""
    header, *lines = list(zip(*grid, strict=True)) if _lists_things_across(grid) else grid
    corner = take_footnotes(header[0], notes)[0]
    first_cells = [line[0] for line in lines]
    names_are_distinct = len(set(first_cells)) == len(lines)
    unscaled = stems(scale_note.lower().partition("except")[2])
    table, facts = Table(is_data=False), []
    for line in lines:
        name, row_notes = take_footnotes(line[0], notes)
        name = plain_text(value_in_words("", name)[1])
        label = name if names_are_distinct or len(line) < 3 else f"{name}, {plain_text(line[1])}"
        row = Row(table, (name,), label)
        table.rows.append(row)
        is_bare = not any(map(str.isalpha, name))
        below = (*place, f"{name_in_words(corner)} {label}".strip() if is_bare else label)
        facts += [Fact(note, below, group, row) for note in row_notes]
        for heading, cell in zip(header[1:], line[1:], strict=True):
            column, column_notes = take_footnotes(heading, notes)
            cell, cell_notes = take_footnotes(cell, notes)
            column, value = value_in_words(name_in_words(column), cell)
            if not unscaled & stems(f"{column} {name}") and "%" not in column + name:
                value = scaled(value, scale_named(f"{column} {name} {corner} {scale_note}"))
            value = plain_text(value, in_cell=True)
            value += "".join(f" ({note.rstrip('.')})" for note in [*cell_notes, *column_notes])
            column = plain_text(column)
            row.cells[column] = Fact(value, below, group, row, column, column)
            facts.append(row.cells[column])
    return facts


def _lists_things_across(grid: CellRows) -> bool:
    """Tell a table of plans as columns from one of plans as rows: a property's values look alike."""
    body = [[_look(cell) for cell in line[1:]] for line in grid[1:]]
    if len(grid[0]) < 3 or not all(grid[0][1:]):
        return False
    across, down = _sameness(body), _sameness(list(zip(*body, strict=True)))
    if across == down or len(body) == 1:
        return grid[0][0].lower() in ("", "feature", "features")
    return across > down


def _look(cell: str) -> str:
    cell = value_in_words("", cell)[1].lower()
    if cell.startswith(("yes", "no")):
        return "yes or no"
    figure = re.search(r"([$£€]?)\d[\d,.]* ?([a-z%]{0,2})", cell)
    return f"figure {figure[1]}{figure[2]}" if figure else "words"


def _sameness(lines: CellRows) -> float:
    neighbours = [one == other for line in lines for one, other in pairwise(line)]
    return sum(neighbours) / max(len(neighbours), 1)
