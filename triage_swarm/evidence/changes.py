"""What a changelog entry changed, apart from who did it and where that is tracked."""

import re

from triage_swarm.evidence.records import Record
from triage_swarm.evidence.scope import platforms_in

_CELL = re.compile(r"(?:^|; )([^\W\d][\w #/.'-]{0,24}): ")
_SAYS_WHAT = re.compile(r"summary|title|description|change|subject|notes?|details|what", re.I)
_ISSUE = re.compile(r"(?<![\w&])[#!]\d+\b|\b[A-Z][A-Z0-9]*-\d+\b")
_CREDITS = re.compile(
    r" ?[(\[][^()\[\]]*(?:[#!]\d|@\w|\b[A-Z]+-\d|\b[0-9a-f]{7}|(?i:backport))[^()\[\]]*[)\]]"
)
_FIXING = re.compile(r"\b(?:(?:bug ?)?fix|resolve|correct)", re.I)
_ADDING = re.compile(r"(?:^|> )\W*(?:added|additions|new|(?:new )?features?)\W*$", re.I)
# Fewer "Name: value" parts than this may be prose.
FEWEST_CELLS = 2


def what_it_says(record: Record) -> str:
    """Return a record's words. Of a table's row, that is the cell that describes the change."""
    if record.kind not in ("changelog", "known_issue"):
        return record.text
    if not (cells := _cells(record)):
        return _CREDITS.sub("", record.text).strip() or record.text
    longest = max(cells.values(), key=len)
    kept = [cell for name, cell in cells.items() if cell == longest or _SAYS_WHAT.search(name)]
    return _CREDITS.sub("", ". ".join(kept)).strip() or record.text


def as_list_entry(record: Record) -> Record:
    """Word a changelog's table row as a list would have it. Authors and priorities only distract a judge."""
    if record.kind != "changelog" or not (cells := _cells(record)):
        return record
    change = what_it_says(record)
    text = f"Fixed: {change}" if is_listed_as_fix(record) else change
    limits = [cell for cell in cells.values() if platforms_in(cell) - platforms_in(change)]
    for details in (limits, sorted(tracked_as(record))):
        if details:
            text += f" ({', '.join(details)})"
    return record.model_copy(update={"text": text})


def _cells(record: Record) -> dict[str, str]:
    """Return a table row's cells by column, or nothing if the record is not a row."""
    before, *parts = _CELL.split(record.text)
    cells = dict(zip(parts[::2], parts[1::2], strict=True))
    return {} if before or len(cells) < FEWEST_CELLS else cells


def is_listed_as_fix(entry: Record) -> bool:
    """Whether only its heading says that the entry is a fix, so that its own words read like a fault."""
    return bool(_FIXING.search(entry.section)) and not _FIXING.search(what_it_says(entry))


def is_a_new_feature(entry: Record) -> bool:
    return entry.kind == "changelog" and bool(_ADDING.search(entry.section))


def references(entry: Record) -> set[str]:
    """Return the issues and pull requests that an entry names: "#412", "KILN-88"."""
    return set(_ISSUE.findall(entry.text))


def tracked_as(entry: Record) -> set[str]:
    """Return the references that identify the change. One amid its words may be a name, such as "UTF-8"."""
    amid_words = _ISSUE.findall(what_it_says(entry).partition(" ")[2])
    return {name for name in references(entry) if name[0] in "#!" or name not in amid_words}
