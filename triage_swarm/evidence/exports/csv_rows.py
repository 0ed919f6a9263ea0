"""Rows from CSV, with any of the usual separators and anything above the header."""

import csv
from collections.abc import Iterator, Mapping
from itertools import islice

from triage_swarm.errors import UserError
from triage_swarm.evidence.exports.grid import header_merit, read_grid
from triage_swarm.evidence.exports.rows import ExportTable, refuse_own_output
from triage_swarm.evidence.files import HEADER_WITHIN_LINES, SEPARATORS


def read_csv(text: str, overrides: Mapping[str, str]) -> ExportTable:
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    start, separator = _find_header(lines, overrides)
    # Below the header is what customers wrote, and they may quote anything.
    refuse_own_output("\n".join(lines[: start + 1]))
    records = _records(lines, start, separator)
    _, header = next(records, (0, []))
    return read_grid(header, records, overrides, separator)


def _find_header(lines: list[str], overrides: Mapping[str, str]) -> tuple[int, str]:
    """Return the line and separator of the likeliest header."""

    def merit(place: tuple[int, str]) -> tuple[int, int]:
        start, separator = place
        cells = next(csv.reader([lines[start][:200_000]], delimiter=separator, skipinitialspace=True), [])
        return header_merit(cells, overrides)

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
