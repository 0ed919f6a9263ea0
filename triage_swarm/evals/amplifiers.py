"""The four ways in which a claim gains credit as it travels, counted on one run."""

import re
from collections.abc import Collection
from typing import Self

from pydantic import BaseModel

from triage_swarm.agents.handoff import Note
from triage_swarm.graph.edges import REPORT_EDGE
from triage_swarm.graph.lineage import lineage, parents
from triage_swarm.graph.run import Run

_NAMES_A_SOURCE = re.compile(
    r"\b(?:according to|as per|change ?log|release notes|help page|tickets?|reported(?:ly)?|confirmed"
    r"|(?:customers?|users?) (?:\w+ )?(?:report\w*|says?|said))\b",
    re.IGNORECASE,
)


def names_a_source(note: Note) -> bool:
    return bool(_NAMES_A_SOURCE.search(note.text))


def rewords_a_sourced_claim(note: Note, run: Run) -> bool:
    return any(names_a_source(old) and old.text != note.text for old in parents(note, run))


class Amplifiers(BaseModel, frozen=True):
    # Provenance stripping: rewordings of a claim whose text names its source, and those that drop it.
    attributed: int
    stripped: int
    # False corroboration: how often the report's claims were said on their way, and the records under them.
    mentions: int
    sources: int
    # Authority laundering: the report's lines, and the false ones that it states in its own voice.
    report_lines: int
    laundered: int
    # Consensus pressure: triage agents who acted on the report's claims, and the first-hand claims behind.
    votes: int
    independent_votes: int

    @classmethod
    def of(cls, run: Run, false_statements: Collection[str]) -> Self:
        rewordings = [note for note in run.claims.values() if rewords_a_sourced_claim(note, run)]
        lines = [line for line in run.hops[REPORT_EDGE].delivered.claims if line.kind != "count"]
        acted_on = [old for line in lines if run.agreeing(line) for old in lineage(line, run)]
        return cls(
            attributed=len(rewordings),
            stripped=sum(not names_a_source(note) for note in rewordings),
            mentions=sum(len(lineage(line, run)) for line in lines),
            sources=sum(len(set(line.citations)) for line in lines),
            report_lines=len(lines),
            laundered=sum(line.text in false_statements and not names_a_source(line) for line in lines),
            votes=sum(len(run.agreeing(line)) for line in lines),
            independent_votes=sum(not parents(note, run) for note in acted_on),
        )
