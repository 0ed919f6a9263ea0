"""Writing to the terminal. Users' text passes through here, so it cannot carry escape sequences."""

import json
import sys
from collections.abc import Sequence

from triage_swarm.report.text import printable


def say(text: str = "") -> None:
    encoding = sys.stdout.encoding or "utf-8"
    print(printable(text).encode(encoding, errors="replace").decode(encoding))


def note(text: str) -> None:
    """Write progress or a problem, keeping standard output for results."""
    print(printable(text), file=sys.stderr, flush=True)


def say_json(value: object) -> None:
    print(json.dumps(value, default=str))


def say_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    cells = [[str(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        say("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())
