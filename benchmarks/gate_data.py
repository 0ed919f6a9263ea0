"""Read labelled claims, and split them so that rows which share a text stay on one side."""

import json
import zlib
from pathlib import Path
from typing import Any

from scipy.cluster.hierarchy import DisjointSet

Row = dict[str, Any]


def read_set(path: Path, split: str) -> list[Row]:
    """Return the rows of the "tuning" half, the "held-out" half, or "all". Each gains a `group`."""
    rows = [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line.strip()]
    texts = DisjointSet(text for row in rows for text in (row["claim"], row.get("evidence", row["claim"])))
    for row in rows:
        texts.merge(row["claim"], row.get("evidence", row["claim"]))
    first_id: dict[str, str] = {}
    for row in rows:
        row["group"] = first_id.setdefault(texts[row["claim"]], str(row["id"]))
    return [row for row in rows if split == "all" or is_held_out(row) == (split == "held-out")]


def is_held_out(row: Row) -> bool:
    return zlib.crc32(row["group"].encode()) % 2 == 1
