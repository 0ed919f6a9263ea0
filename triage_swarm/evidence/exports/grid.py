"""Rows from cells under a header, as both CSV and a workbook have them."""

import re
from collections.abc import Iterable, Mapping, Sequence

from triage_swarm.errors import UserError
from triage_swarm.evidence.exports.columns import find_columns
from triage_swarm.evidence.exports.rows import ExportRow, ExportTable

MAX_COLUMNS = 10_000
_PRIVATE = re.compile(r"note|comment|private|internal", re.IGNORECASE)
_TOTAL = re.compile(
    r"(?:grand |sub[ -]?)?(?:totals?|sum|count|summe|gesamt\w*|totale|totaal|итого|合計|合计)"
    r"(?:[:\s][\W\d]*(?:général|general|tickets|issues|cases|records|rows)?[\W\d]*)?",
    re.IGNORECASE,
)


def header_merit(cells: Sequence[str], overrides: Mapping[str, str]) -> tuple[int, int]:
    """The likeliest header has the most known columns or, failing that, the most cells."""
    found = find_columns(set(cells), overrides)
    if "title" in found or "body" in found:
        return len(found), 0
    return 0, sum(map(bool, cells))


def read_grid(
    header: list[str],
    records: Iterable[tuple[int, list[str]]],
    overrides: Mapping[str, str],
    separator: str | None = None,
) -> ExportTable:
    """`records` come with their lines. An unquoted `separator` may have split a cell in two."""
    if len(header) > MAX_COLUMNS:
        raise UserError(f"it has more than the limit of {MAX_COLUMNS:,} columns; export fewer fields")
    names = _column_names(header)
    table = ExportTable(dict.fromkeys(filter(None, names)))
    found = find_columns(names, overrides)
    ends_in_text = any(name in found.get("body", found.get("title", [])) for name in names[-1:])
    can_rejoin = ends_in_text and not any(map(_PRIVATE.search, names))
    after_gap = False
    for line, cells in records:
        if cells == header or not any(map(str.strip, cells)):
            after_gap = True
            continue
        if after_gap and "id" in found and len(cells) == 1 and len(names) > 1:
            table.skip(line, f"a footer, not a ticket ({cells[0][:40]!r})")
            continue
        after_gap = False
        if separator and any(map(str.strip, cells[len(names) :])):
            if not can_rejoin:
                reason = (
                    f"{len(cells)} cells under {len(names)} columns; quote the cell that has a {separator!r}"
                )
                table.skip(line, f"{reason} (the row starts {cells[0][:40]!r})")
                continue
            cells[len(names) - 1 :] = [separator.join(cells[len(names) - 1 :])]
            table.remark(line, "more cells than columns; the extra ones were joined to the last")
        elif separator and len(cells) < len(names):
            table.remark(line, "fewer cells than columns; the missing ones were read as empty")
        row = ExportRow(line, {})
        for name, cell in zip(names, cells, strict=False):
            if cell and not cell.isspace():
                row.cells.setdefault(name, []).append(cell.strip())
        if _is_a_total(row, found.get("id", [])):
            table.skip(line, "a row of totals, not a ticket")
        else:
            table.add(row)
    return table


def _is_a_total(row: ExportRow, id_columns: Sequence[str]) -> bool:
    """It has a label such as "Total", no other words, and no id but that label."""
    cells = [cell for values in row.cells.values() for cell in values]
    worded = [cell for cell in cells if any(map(str.isalpha, cell))]
    ids = [cell for name in id_columns[:1] for cell in row.cells.get(name, ())]
    if not worded or not all(len(cell) < 80 and _TOTAL.fullmatch(cell) for cell in [*worded, *ids]):
        return False
    # In a file without ids, the word alone may be a ticket's title.
    return bool(id_columns) or any(map(str.isdigit, "".join(cells)))


def _column_names(header: list[str]) -> list[str]:
    """Undo the numbering that pandas gives to Jira's repeated headers: Labels, Labels.1, Labels.2."""
    names = [name.strip() for name in header]
    given = set(names)
    stems = [re.sub(r"\.\d+$", "", name) for name in names]
    return [stem if stem in given else name for stem, name in zip(stems, names, strict=True)]
