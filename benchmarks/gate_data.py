"""Read labelled claims and answers, and split them so that rows which share a text stay on one side."""

import json
import zlib
from pathlib import Path
from typing import Any

from scipy.cluster.hierarchy import DisjointSet

Row = dict[str, Any]


def read_set(path: Path, split: str) -> list[Row]:
    """Return the "tuning" rows, the "held-out" rows, or "all". Each has a `group`."""
    rows = [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line.strip()]
    if "group" not in rows[0]:
        _add_groups(rows)
    return [row for row in rows if split == "all" or is_held_out(row) == (split == "held-out")]


def is_held_out(row: Row) -> bool:
    """Half of the claims are held out. Labelled answers are scarcer, so only a quarter of those are."""
    return zlib.crc32(row["group"].encode()) % (4 if "answer" in row else 2) == 1


def _add_groups(rows: list[Row]) -> None:
    pairs = [(row["claim"], str(row.get("evidence", row["claim"]))) for row in rows]
    texts = DisjointSet(text for pair in pairs for text in pair)
    for pair in pairs:
        texts.merge(*pair)
    first_id: dict[str, str] = {}
    for row in rows:
        row["group"] = first_id.setdefault(texts[row["claim"]], str(row["id"]))
