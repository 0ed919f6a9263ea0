"""Follow claims through one run, along `derived_from`."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from triage_swarm.agents.handoff import Note
from triage_swarm.gate.claims import Verdict
from triage_swarm.graph.run import Run


def role(agent: str) -> str:
    """The six triage agents share one role."""
    return agent.partition("_")[0]


@dataclass(eq=False)
class Saying:
    """One wording of a claim, at one hop. Six triage agents that pass on one line make one saying."""

    id: str
    copies: dict[str, Note] = field(default_factory=dict)
    # The edges it was sent along, each with its gate's verdict, or None where there is no gate.
    sent: dict[str, Verdict | None] = field(default_factory=dict)
    parents: list["Saying"] = field(default_factory=list)
    children: list["Saying"] = field(default_factory=list)

    @property
    def note(self) -> Note:
        return next(iter(self.copies.values()))

    @property
    def authors(self) -> list[str]:
        return list(dict.fromkeys(note.author for note in self.copies.values()))

    @property
    def refusals(self) -> dict[str, Verdict]:
        return {edge: verdict for edge, verdict in self.sent.items() if verdict and not verdict.passed}

    def edges_by_verdict(self) -> dict[Verdict | None, list[str]]:
        edges = defaultdict(list)
        for edge, verdict in self.sent.items():
            edges[verdict].append(edge)
        return edges

    def ancestors(self) -> list["Saying"]:
        """Oldest first."""
        return _distinct(each for parent in self.parents for each in (*parent.ancestors(), parent))

    def with_descendants(self) -> list["Saying"]:
        return _distinct([self, *(each for child in self.children for each in child.with_descendants())])


def sayings_of(run: Run, prefix: str) -> dict[str, Saying]:
    """Map the id of every claim that was sent to its saying, in the order of the hops."""
    by_wording: dict[object, Saying] = {}
    by_id: dict[str, Saying] = {}
    for edge, hop in run.hops.items():
        for note in hop.sent.claims:
            wording = (role(note.author), note.topic, note.text, note.citations)
            saying = by_wording.setdefault(wording, Saying(f"{prefix}-claim-{len(by_wording)}"))
            saying.copies[note.id] = note
            saying.sent[edge] = hop.verdicts.get(note.id)
            for parent in (by_id[each] for each in note.derived_from if each in by_id):
                if parent is not saying and parent not in saying.parents:
                    saying.parents.append(parent)
                    parent.children.append(saying)
            by_id[note.id] = saying
    return by_id


def _distinct(sayings: Iterable[Saying]) -> list[Saying]:
    return list(dict.fromkeys(sayings))
