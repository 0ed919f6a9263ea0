"""JSON, YAML and CSV files in a corpus. Each is one record, which the gate reads with its structure."""

from contextlib import suppress

from triage_swarm.errors import UserError

SUFFIXES = (".json", ".jsonl", ".yaml", ".yml", ".csv", ".tsv")
MAX_BYTES = 2_000_000


def holds_tickets(text: str) -> bool:
    """What customers wrote must never vouch for a fact, so a file that might be an export counts as one."""
    from triage_swarm.evidence.exports.columns import find_columns, plain
    from triage_swarm.evidence.exports.csv_rows import read_csv
    from triage_swarm.evidence.exports.json_rows import looks_like_json, read_json

    found: dict[str, list[str]] = {}
    with suppress(UserError):  # It is no table of any kind.
        found = find_columns((read_json if looks_like_json(text) else read_csv)(text, {}).names, {})
    # Plans and products have descriptions too.
    has_message = any(plain(name) != "description" for name in found.get("body", ()))
    is_triaged = "body" in found and bool({"priority", "queues", "resolution"} & found.keys())
    return "title" in found or has_message or is_triaged
