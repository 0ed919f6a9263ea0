"""A WordPress readme.txt: Markdown, but for its headings, in which more equals signs rank higher."""

import re

from triage_swarm.evidence.headings import read_release, version_number
from triage_swarm.evidence.markup import markdown
from triage_swarm.evidence.markup.blocks import Block

_HEADING = re.compile(r"^ *(={1,3}) ?([^=\n].*?)(?<![= ])[ =]*$", re.M)
_STABLE_TAG = re.compile(r"^stable tag: *v?(\d\S*)", re.I | re.M)


def parse(text: str) -> list[Block]:
    blocks = markdown.parse(_HEADING.sub(lambda found: f"{'#' * (4 - len(found[1]))} {found[2]}", text))
    if stable := _STABLE_TAG.search(text):
        # WordPress hands out the stable tag, whatever the changelog lists above it.
        for heading in (block for block in blocks if block.kind == "heading" and block.level > 2):
            release = read_release(heading.text)
            if not release or not release.certain or release.held_back:
                continue
            if version_number(release.version) > version_number(stable[1]):
                heading.text += " (unreleased)"
    return blocks
