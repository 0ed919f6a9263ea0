"""AsciiDoc: plain text, once its comments, attributes and addresses are gone."""

import re

from triage_swarm.evidence.markup import plain
from triage_swarm.evidence.markup.blocks import Block

_COMMENT_BLOCK = re.compile(r"^/{4,}$.*?^/{4,}$", re.M | re.S)
_REWRITES = [
    (r"^(//.*|:[\w!-]+:( .*)?|\[[^\]\n]*\]\]?|(ifn?def|endif|include|toc)::.*|\+)$", ""),
    (r"^\.([A-Z].*)", r"\1:"),
    (r"^(\w[^:\n]*)::$", r"\1:"),
    (r"(?<![^\s(])(?:https?://|link:|xref:|\{[\w-]+\})[^\s\[]*\[([^\[\]\n]+)\]", r"\1"),
    (r"(?<![\w*])(\*\*?)(?=\w)([^*\n]+)(?<=\S)\1(?!\w)", r"\2"),
]


def parse(text: str) -> list[Block]:
    text = _COMMENT_BLOCK.sub(lambda comment: "\n" * comment[0].count("\n"), text)
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text, flags=re.M)
    return plain.parse(text)
