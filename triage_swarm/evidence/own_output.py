"""Recognise what this product wrote, so that an agent's words never come back as evidence.

Files get moved, renamed, cut and saved again, so only the text counts. A new kind of output needs an entry
here, and entries stay when an output changes, since users keep old files.
"""

import re
from collections import deque
from collections.abc import Iterator
from itertools import islice

from triage_swarm.evidence.files import HEADER_WITHIN_LINES, SEPARATORS

# The names that one JSON object, or a table's header, has together. It may have others too.
_FIELDS = {
    "triage results": ["id action reason citations"],
    "a trace": [
        "format priorities model injected",
        "edge sent delivered",
        "text citations author derived_from",
        "debater position fact",
        "replicate right_answer tally",
    ],
    "a run's state": ["run_id latest previous sightings"],
    "review decisions": ["id text passed by at"],
    "an eval's results": ["server_builds temperatures seeds", "envelope_sha256", "agents_holding_claim"],
    "a backtest": ["closures_refused blocked_claims"],
    "a recording": ["key request response", "key input vector", "key input score"],
    "verdicts": ["passed reason findings", "passed reason unsupported_spans", "line claim grade reason"],
    "an explanation": ["subject origin steps stopped_by"],
    "suggested duplicates": ["ticket_line candidate_line"],
    "a listing": ["source line text section shipped", "source line title unreleased_versions"],
    "a drawing": ["gated_edges mermaid"],
}
# Lines of what is written for people, including what a terminal showed and was saved.
_LINES = {
    "a digest": [
        r"\nModel: .*\. Gates on \d+ of \d+ edges\.",
        r"\n# Support digest\s+(\*\*Injected fault|## Unexplained spikes|## For a person, |## What is known)",
        r"\n[\d,]+ tickets?: [\d,]+ spikes?, [\d,]+ urgent, [\d,]+ closed\.",
    ],
    "a report": [r'<p class="brand">Triage Swarm</p>', r"\n<title>.* · Triage Swarm</title>"],
    "triage results": [r"\nid +queue +priority +action +title\s"],
    "the demo's results": [r"\nLarkpad \(fictional\), \d+ tickets\. Replies by "],
    "an eval's results": [
        r"\nRecorded from \S+ on [\d-]+: \d+ calls\.",
        r"\nReplayed from (\d+ calls to )?\S+, recorded [\d-]+\.",
    ],
    "a backtest": [r"\nTrue claims blocked: at most "],
    "verdicts": [
        r"\A\n(passed |BLOCKED)  \S.*  \S",
        r"\n([A-Z ]{0,20}SUPPORTED|[A-Z ]{0,20}NOT [A-Z ]{1,20})  line \d+: ",
    ],
    "held claims": [r"\nreview:[0-9a-f]+  \w+ says: "],
    "an explanation": [r"\nIt began with \w+, on \w+:\w+\."],
    "suggested duplicates": [r"\A\n.+\n  (\d\.\d\d  \S+  \S|no older ticket is like it)"],
    "a listing": [r"\nFiles: [\d,]+\. Records: \d", r"\nTickets: [\d,]+\. Rows skipped: \d"],
}
_DEEPEST_JSON = 100
# A brace, or a string with the colon that makes it a key. One left open ends with its line.
_JSON_TOKEN = re.compile(r'[{}]|"(?P<string>(?:[^"\\\n]++|\\.)*+)"?(?P<colon> *:)?')


def own_output(text: str) -> str | None:
    """Return which of this product's outputs `text` holds, such as "a digest", or None if it holds none."""
    # With this, a pattern can begin at a line's start with \n, which is found much faster than ^.
    text = "\n" + text.removeprefix("\ufeff")
    for kind, patterns in _LINES.items():
        if any(re.search(pattern, text) for pattern in patterns):
            return kind
    # Most files lack the very words, and need no closer look.
    possible = [
        (kind, set(fields.split()))
        for kind, choices in _FIELDS.items()
        for fields in choices
        if all(field in text for field in fields.split())
    ]
    if not possible:
        return None
    groups = (names for find in (_headers, _object_keys) for names in find(text))
    return next((kind for names in groups for kind, fields in possible if fields <= names), None)


def _headers(text: str) -> Iterator[set[str]]:
    for line in islice(re.finditer(r"[^\r\n]+", text), HEADER_WITHIN_LINES):
        # A line with a colon is JSON or prose, where a list of words is no header.
        if ":" not in line[0]:
            yield {cell.strip('" ') for cell in re.split(f"[{SEPARATORS}]", line[0])}


def _object_keys(text: str) -> Iterator[set[str]]:
    """Yield the keys of each JSON object. A parser would refuse JSON that is cut short or set in prose."""
    open_objects: deque[set[str]] = deque(maxlen=_DEEPEST_JSON)
    for token in _JSON_TOKEN.finditer(text):
        if token[0] == "{":
            open_objects.append(set())
        elif open_objects and token[0] == "}":
            yield open_objects.pop()
        elif open_objects and token["colon"]:
            open_objects[-1].add(token["string"])
    yield from open_objects
