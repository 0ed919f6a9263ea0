"""From rows to tickets. Each row becomes a ticket or is listed as skipped, with the reason."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from triage_swarm.errors import UserError
from triage_swarm.evidence.exports.columns import (
    PUBLIC_COMMENT,
    check_fields,
    find_columns,
    plain,
    words_for_numbers,
)
from triage_swarm.evidence.exports.csv_rows import read_csv
from triage_swarm.evidence.exports.dates import DateOrder, parse_date, settle_order
from triage_swarm.evidence.exports.json_rows import looks_like_json, read_json
from triage_swarm.evidence.exports.rows import ExportRow, ExportTable, Skipped
from triage_swarm.evidence.exports.ticket_body import body_text
from triage_swarm.evidence.files import read_text
from triage_swarm.evidence.tickets import Ticket

# For each format that is told by its suffix, the module in this folder whose `read_rows` reads it. Any other
# file is taken for CSV or JSON.
READERS = {".xlsx": "xlsx_rows"}

_DATES = ("created", "resolved")
_LISTS = ("versions", "queues", "fix_versions", "unreleased_versions", "duplicate_of", "labels")
_PLACEHOLDERS = {"-", "--", "---", "n/a", "null", "nan", "unspecified", "unknown"}
_YES = {"true", "t", "yes", "y", "1", "1.0"}
_DERIVED_TITLE_CHARACTERS = 120


@dataclass(frozen=True)
class Export:
    tickets: list[Ticket]
    # Which column each field of a ticket was read from.
    mapping: dict[str, str]
    skipped: list[Skipped]
    notes: list[str]


def read_export(
    path: str | Path, columns: Mapping[str, str] | None = None, date_order: DateOrder | None = None
) -> Export:
    """Read the tickets in `path`. `columns` names the column for a field, where the usual names fail."""
    path, overrides = Path(path), columns or {}
    check_fields(overrides)
    read_rows = _reader_for(path)
    try:
        table = read_rows(overrides)
        return _read_table(table, path, _choose_columns(table, overrides), date_order)
    except UserError as error:
        raise UserError(f"{path}: {error}") from error


def _reader_for(path: Path) -> Callable[[Mapping[str, str]], ExportTable]:
    suffix = path.suffix.lower()
    if suffix in READERS:
        return partial(import_module(f"{__package__}.{READERS[suffix]}").read_rows, path)
    if suffix in (".xls", ".ods", ".xml", ".zip", ".gz"):
        raise UserError(f"{path}: {path.suffix} files are not read; unpack it, or save it as CSV or .xlsx")
    text = read_text(path)
    if not text.strip():
        raise UserError(f"{path} is empty; the export may have failed")
    is_json = looks_like_json(text) or suffix in (".json", ".jsonl", ".ndjson")
    return partial(read_json if is_json else read_csv, text)


def _choose_columns(table: ExportTable, overrides: Mapping[str, str]) -> dict[str, list[str]]:
    if not table.names:
        if table.skipped and not table.has_pull_requests:
            raise UserError(
                f"no tickets could be read; line {table.skipped[0].line}: {table.skipped[0].reason}"
            )
        return {}
    found = find_columns(table.names, overrides)
    shown = ", ".join(name[:40] for name in list(table.names)[:40])
    if missing := [name for field, name in overrides.items() if field not in found]:
        raise UserError(f"there is no column {missing[0]!r}; the columns are: {shown}")
    if "title" not in found and "body" not in found:
        raise UserError(
            "no column looks like a title or a body; name one with --column title=NAME or "
            f"--column body=NAME. The columns are: {shown}"
        )
    filled = {name for row in table.rows for name in row.cells}
    for field, names in found.items():
        best = [name for name in names if name in filled] or names
        # Any row may fall back on another column for these three. Elsewhere, that would mix vocabularies.
        falls_back = field in ("id", "title", "body")
        found[field] = [name for name in best if falls_back or plain(name) == plain(best[0])]
    return found


def _read_table(
    table: ExportTable, path: Path, columns: dict[str, list[str]], order: DateOrder | None
) -> Export:
    order = order or settle_order(
        (row.line, text) for row in table.rows for field in _DATES for text in _cell(row, columns.get(field))
    )
    _drop_private_descriptions(table, columns.get("body", []))
    numbered = words_for_numbers(table.names)
    words = {field: numbered.get(plain(names[0]), {}) for field, names in columns.items()}
    tickets: dict[str, Ticket] = {}
    repeats: Counter[str] = Counter()
    for number, row in enumerate(table.rows, 1):
        fields = _fields(row, columns, words)
        if not (fields["title"] or (fields["id"] and len(row.cells) > 1)):
            table.skip(row.line, f"no title and no body (the row has {str(list(row.cells.values()))[:60]})")
            continue
        if not fields["title"]:
            table.remark(row.line, "no title and no body; kept, with no text")
        for field in _DATES:
            text = fields.get(field)
            fields[field] = parse_date(text, order) if text else None
            if text and not fields[field]:
                table.remark(row.line, f"{columns[field][0]!r} is not a date; left empty")
        if not fields["id"]:
            fields["id"] = f"{path.stem}-row-{number}"
            table.remark(row.line, f"no id; named {path.stem}-row-N, by position")
        ticket = Ticket(**fields, source=path.name, line=row.line)
        if first := tickets.get(ticket.id):
            if ticket.model_copy(update={"line": first.line}) == first:
                table.skip(row.line, f"repeats {ticket.id} of line {first.line} exactly")
                continue
            while ticket.id in tickets:
                repeats[first.id] += 1
                ticket = ticket.model_copy(update={"id": f"{first.id}~{repeats[first.id] + 1}"})
            table.remark(row.line, "an id already used by a different row; kept as ID~2, ID~3 and so on")
        tickets[ticket.id] = ticket
    kept = list(tickets.values())
    mapping = {field: names[0] for field, names in columns.items()}
    return Export(kept, mapping, sorted(table.skipped), _notes(kept, table, mapping))


def _drop_private_descriptions(table: ExportTable, body_columns: list[str]) -> None:
    """Zendesk's description is the first comment. Where no comment is public, that is a private note."""
    flags = [name for name in table.names if plain(name) == "ispublic"]
    descriptions = {name for name in table.names if plain(name) == "description"}
    private = descriptions.union(body_columns) - {PUBLIC_COMMENT}
    for row in table.rows:
        if any(flag.lower() not in _YES for flag in _cell(row, flags)):
            for name in private:
                row.cells.pop(name, None)
            table.remark(row.line, "not public, so its description is a private note and was not read")


def _cell(row: ExportRow, names: list[str] | None) -> list[str]:
    for name in names or ():
        if values := [value for value in row.cells.get(name, ()) if value.lower() not in _PLACEHOLDERS]:
            return values
    return []


def _fields(
    row: ExportRow, columns: dict[str, list[str]], words: dict[str, dict[str, str]]
) -> dict[str, Any]:
    fields: dict[str, Any] = {"id": "", "title": "", "body": ""}
    for field, names in columns.items():
        values = _cell(row, names)
        if field in _LISTS:
            # A team's name may have a comma in it.
            marks = ";" if field == "queues" and "component" not in names[0].lower() else "[;,]"
            parts = (part.strip() for value in values for part in re.split(marks, value))
            fields[field] = tuple(dict.fromkeys(filter(None, parts)))
        elif values:
            # A spreadsheet or pandas may have turned 4 into 4.0, or guarded a formula with a quote.
            value = re.sub(r"\A'(?=[=+\-@])", "", values[0])
            if field in ("id", "priority", "status"):
                value = re.sub(r"\A(\d+)\.0\Z", r"\1", value)
            fields[field] = words[field].get(value, value)
    fields["body"] = body_text(fields["body"])
    title = fields["title"] or fields["body"].partition("\n")[0][:_DERIVED_TITLE_CHARACTERS]
    return fields | {"id": " ".join(fields["id"].split()), "title": " ".join(title.split())}


def _notes(tickets: list[Ticket], table: ExportTable, mapping: Mapping[str, str]) -> list[str]:
    notes = list(table.notes)
    if not tickets:
        notes.append("this export has no tickets")
    elif not any(ticket.body for ticket in tickets):
        notes.append("this export has no bodies, so only titles are read")
    elif "title" not in mapping:
        notes.append("no column looks like a title, so each body's first line is; see --column title=NAME")
    if tickets and not any(ticket.created for ticket in tickets):
        notes.append("this export has no dates of creation")
    if any(ticket.priority.isdigit() for ticket in tickets):
        notes.append("priorities were left as numbers, since trackers disagree on whether 1 is high or low")
    for oddity, lines in table.oddities.items():
        more = f" and {len(lines) - 5:,} more" if len(lines) > 5 else ""
        noun = "lines" if len(lines) > 1 else "line"
        notes.append(f"{noun} {', '.join(map(str, lines[:5]))}{more}: {oddity}")
    return notes
