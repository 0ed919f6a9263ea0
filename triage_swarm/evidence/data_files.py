"""JSON, YAML and CSV files in a corpus. Each is one record, which the gate reads with its structure."""

import re

from triage_swarm.errors import UserError

SUFFIXES = (".json", ".jsonl", ".yaml", ".yml", ".csv", ".tsv")
MAX_BYTES = 2_000_000
_TRACKERS_FIELDS = {"id", "created", "status", "priority", "queues", "resolution"}
FEWEST_WORDS_IN_A_MESSAGE = 3


def holds_tickets(text: str) -> bool:
    """What customers wrote must never vouch for a fact, so a file that might be an export counts as one."""
    from triage_swarm.evidence.exports.columns import find_columns, plain
    from triage_swarm.evidence.exports.csv_rows import read_csv
    from triage_swarm.evidence.exports.json_rows import looks_like_json, read_json

    try:
        table = read_json(text, {}) if looks_like_json(text) else read_csv(text, {})
    except UserError:
        return False  # It is no table of any kind.
    found = find_columns(table.names, {})
    # Plans and products have descriptions too.
    has_message = any(plain(name) != "description" for name in found.get("body", ()))
    is_triaged = "body" in found and bool({"priority", "queues", "resolution"} & found.keys())
    if not ("title" in found or has_message or is_triaged):
        return False
    if table.skipped or _TRACKERS_FIELDS & found.keys():
        return True
    # The name alone proves little: in a second header row, "Details" may stand above prices.
    columns = [*found.get("title", ()), *found.get("body", ())]
    cells = (cell for row in table.rows for name in columns for cell in row.cells.get(name, ()))
    return any(len(re.findall(r"[^\W\d]+", cell)) >= FEWEST_WORDS_IN_A_MESSAGE for cell in cells)
