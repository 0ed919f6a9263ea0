"""Rows from CSV, with any of the usual separators and anything above the header."""

import csv
import re
from collections.abc import Iterator, Mapping
from itertools import islice

from triage_swarm.errors import UserError
from triage_swarm.evidence.exports.columns import find_columns
from triage_swarm.evidence.exports.rows import Row, Table, refuse_own_output

SEPARATORS = ",;\t|"
HEADER_WITHIN_LINES = 50
MAX_COLUMNS = 10_000
_PRIVATE = re.compile(r"note|comment|private|internal", re.IGNORECASE)


def read_csv(text: str, overrides: Mapping[str, str]) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    start, separator = _find_header(lines, overrides)
    # Below the header is what customers wrote, and they may quote anything.
    refuse_own_output("\n".join(lines[: start + 1]))
    records = _records(lines, start, separator)
    _, header = next(records, (0, []))
    if len(header) > MAX_COLUMNS:
        raise UserError(f"it has more than the limit of {MAX_COLUMNS:,} columns; export fewer fields")
    names = _column_names(header)
    table = Table(dict.fromkeys(filter(None, names)))
    found = find_columns(names, overrides)
    ends_in_text = any(name in found.get("body", found.get("title", [])) for name in names[-1:])
    can_rejoin = ends_in_text and not any(map(_PRIVATE.search, names))
    for line, cells in records:
        if cells == header or not any(map(str.strip, cells)):
            continue
        if any(map(str.strip, cells[len(names) :])):
            if not can_rejoin:
                reason = (
                    f"{len(cells)} cells under {len(names)} columns; quote the cell that has a {separator!r}"
                )
                table.skip(line, f"{reason} (the row starts {cells[0][:40]!r})")
                continue
            cells[len(names) - 1 :] = [separator.join(cells[len(names) - 1 :])]
            table.remark(line, "more cells than columns; the extra ones were joined to the last")
        elif len(cells) < len(names):
            table.remark(line, "fewer cells than columns; the missing ones were read as empty")
        row = Row(line, {})
        for name, cell in zip(names, cells, strict=False):
            if cell and not cell.isspace():
                row.cells.setdefault(name, []).append(cell.strip())
        table.add(row)
    return table


def _find_header(lines: list[str], overrides: Mapping[str, str]) -> tuple[int, str]:
    """Return the line and separator that give the most known columns or, failing that, the most cells."""

    def merit(place: tuple[int, str]) -> tuple[int, int]:
        start, separator = place
        cells = next(csv.reader([lines[start][:200_000]], delimiter=separator, skipinitialspace=True), [])
        found = find_columns(set(cells), overrides)
        if "title" in found or "body" in found:
            return len(found), 0
        return 0, sum(map(bool, cells))

    starts = range(min(len(lines), HEADER_WITHIN_LINES))
    return max(((start, mark) for start in starts for mark in SEPARATORS), key=merit)


def _records(lines: list[str], start: int, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Yield each row with its first line. Strictly, since a stray quote would swallow the rows after it."""
    rest = (f"{line}\n" for line in islice(lines, start, None))
    reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
    while (first := start + reader.line_num) < len(lines):
        try:
            cells = next(reader)
        except csv.Error as error:
            if start + reader.line_num > first + 1 or lines[first].count('"') % 2:
                raise UserError(
                    f"the row at line {first + 1} opens a quote that is not properly closed; close it, "
                    'write a quote inside a cell as "", or export the file again if it was cut short'
                ) from error
            # The quotes are paired within one line, as in: "Export" does nothing.
            cells = next(csv.reader([lines[first]], delimiter=separator, skipinitialspace=True))
        yield first + 1, cells


def _column_names(header: list[str]) -> list[str]:
    """Undo the numbering that pandas gives to Jira's repeated headers: Labels, Labels.1, Labels.2."""
    names = [name.strip() for name in header]
    given = set(names)
    stems = [re.sub(r"\.\d+$", "", name) for name in names]
    return [stem if stem in given else name for stem, name in zip(stems, names, strict=True)]
