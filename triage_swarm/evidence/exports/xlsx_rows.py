"""Rows from an Excel workbook: the sheet that looks most like tickets, and any others with its header."""

import re
import warnings
import zlib
from collections.abc import Iterator, Mapping
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from openpyxl import load_workbook
from openpyxl.utils.escape import unescape

from triage_swarm.errors import UserError
from triage_swarm.evidence.exports.grid import header_merit, read_grid
from triage_swarm.evidence.exports.rows import ExportTable, refuse_own_output
from triage_swarm.evidence.files import HEADER_WITHIN_LINES, MAX_BYTES

# openpyxl has no error of its own for a damaged file. SyntaxError is the XML parser's.
_DAMAGE = (BadZipFile, zlib.error, EOFError, SyntaxError, LookupError, TypeError, ValueError, RuntimeError)


def read_rows(path: Path, overrides: Mapping[str, str]) -> ExportTable:
    try:
        with ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise UserError(f"unpacked, it is over the limit of {MAX_BYTES / 2**20:g} MiB; split it")
        # Its warnings are about styles and extensions, which are not read.
        with (
            warnings.catch_warnings(action="ignore", category=UserWarning),
            closing(load_workbook(path, read_only=True, data_only=True)) as workbook,
        ):
            return _read_sheets(workbook.worksheets, overrides)
    except OSError as error:
        raise UserError(f"it cannot be read: {error.strerror or error}") from error
    except _DAMAGE as error:
        raise UserError("it is damaged, locked with a password, or no workbook; save it again") from error


def _read_sheets(sheets: list[Any], overrides: Mapping[str, str]) -> ExportTable:
    shown = [sheet for sheet in sheets if sheet.sheet_state == "visible"]
    headers = {sheet: _find_header(sheet, overrides) for sheet in shown}
    header = max((cells for _, cells in headers.values()), key=lambda cells: header_merit(cells, overrides))
    if not header:
        raise UserError("it is empty; the export may have failed")
    refuse_own_output(",".join(header))
    starts = {sheet: line for sheet, (line, cells) in headers.items() if cells == header}
    records = (record for sheet, start in starts.items() for record in islice(_records(sheet), start, None))
    table = read_grid(header, records, overrides)
    table.notes += [
        f"the sheet {sheet.title!r} is hidden or has other columns, and was not read"
        for sheet in sheets
        if sheet not in starts
    ]
    return table


def _find_header(sheet: Any, overrides: Mapping[str, str]) -> tuple[int, list[str]]:
    opening = islice(_records(sheet), HEADER_WITHIN_LINES)
    return max(opening, key=lambda record: header_merit(record[1], overrides), default=(0, []))


def _records(sheet: Any) -> Iterator[tuple[int, list[str]]]:
    # Some exporters state too small a size, which would cut rows off.
    sheet.reset_dimensions()
    for line, row in enumerate(sheet.iter_rows(), 1):
        cells = [_text(cell) for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        yield line, cells


def _text(cell: Any) -> str:
    if cell.value is None:
        return ""
    # Zeros that the sheet shows count: case 00001026, version 2.10.
    if cell.data_type == "n" and (zeros := re.fullmatch(r"0+(?:\.(0+))?", cell.number_format)):
        return f"{cell.value:0{len(zeros[0])}.{len(zeros[1] or '')}f}"
    return unescape(str(cell.value)).replace("\r\n", "\n").encode(errors="replace").decode()
