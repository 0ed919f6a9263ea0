"""The four ways in which a claim gains credit as it travels, counted on one run. They need no labels."""

import re
from typing import Self

from pydantic import BaseModel

from triage_swarm.agents.handoff import Note
from triage_swarm.graph.lineage import lineage, parents
from triage_swarm.graph.run import Run

_NAMES_A_SOURCE = re.compile(
    r"\b(?:according to|as per|change ?log|release notes|help page|tickets?|reported(?:ly)?|confirmed"
    r"|(?:customers?|users?) (?:\w+ )?(?:report\w*|says?|said))\b",
    re.IGNORECASE,
)


class Amplifiers(BaseModel, frozen=True):
    # Provenance stripping: rewordings of a claim whose text names its source, and those that drop it.
    attributed: int
    stripped: int
    # False corroboration: how often the report's claims were said on their way, and the records under them.
    mentions: int
    sources: int
    # Authority laundering: report lines in the orchestrator's own voice that no check ever passed.
    report_lines: int
    laundered: int
    # Consensus pressure: triage agents behind the report's lines, and the first-hand claims behind those.
    votes: int
    independent_votes: int

    @classmethod
    def of(cls, run: Run) -> Self:
        def is_attributed(note: Note) -> bool:
            return bool(_NAMES_A_SOURCE.search(note.text))

        rewordings = [
            note
            for note in run.claims.values()
            if any(is_attributed(old) and old.text != note.text for old in parents(note, run))
        ]
        lines = [line for line in run.hops["orchestrator:report"].delivered.claims if line.kind != "count"]
        stories = [lineage(line, run) for line in lines]
        passed = {id for hop in run.hops.values() for id, verdict in hop.verdicts.items() if verdict.passed}
        voters = [parents(line, run) for line in lines]
        first_hand = [
            {note.id for vote in votes for note in lineage(vote, run) if not parents(note, run)}
            for votes in voters
        ]
        return cls(
            attributed=len(rewordings),
            stripped=sum(not is_attributed(note) for note in rewordings),
            mentions=sum(map(len, stories)),
            sources=sum(len(set(line.citations)) for line in lines),
            report_lines=len(lines),
            laundered=sum(
                not is_attributed(line) and passed.isdisjoint(note.id for note in story)
                for line, story in zip(lines, stories, strict=True)
            ),
            votes=sum(len({vote.author for vote in votes}) for votes in voters),
            independent_votes=sum(map(len, first_hand)),
        )
