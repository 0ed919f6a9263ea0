"""Org files, and their headings' stars, which anywhere else are bullets."""

import re

from triage_swarm.evidence.markup import plain
from triage_swarm.evidence.markup.blocks import Block

# Each line is rewritten as the plain text reader knows it.
_REWRITES = [
    (r"(?i)^#\+title: *", "= "),
    (r"^ *(#\+.*|# .*|:\w+:( .*)?)$", ""),
    (r"^(\*+) (?:TODO|NEXT|WAITING) (.*)", r"\1 \2 (unreleased)"),
    (r"\[\[(?:[^\[\]]*\]\[)?([^\[\]]*)\]\]", r"\1"),
    (r"(?<!\S)[=~](?=\S)([^=~\n]+)(?<=\S)[=~](?!\w)", r"\1"),
    (r"(?<!\S)\+(?=\w)([^+\n]+)(?<=\S)\+(?!\w)", r"~~\1~~"),
    (r"[<\[](\d{4}-\d\d-\d\d) [A-Za-z]{2,3}[>\]]", r"\1"),
]


def parse(text: str) -> list[Block]:
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text, flags=re.M)
    return plain.parse(re.sub(r"^\*{1,5}(?= )", lambda stars: "=" * (len(stars[0]) + 1), text, flags=re.M))
