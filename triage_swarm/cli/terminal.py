"""Writing to the terminal. Users' text passes through here, so it cannot carry escape sequences."""

import json
import sys

from triage_swarm.report.text import printable


def say(text: str = "") -> None:
    print(printable(text))


def note(text: str) -> None:
    """Write progress or a problem, keeping standard output for results."""
    print(printable(text), file=sys.stderr, flush=True)


def say_json(value: object) -> None:
    print(json.dumps(value, default=str))
