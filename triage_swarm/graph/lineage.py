"""Follow claims through one run, along `derived_from`."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TypeVar

from triage_swarm.agents.handoff import Note
from triage_swarm.agents.roster import role_of
from triage_swarm.gate.claims import Verdict
from triage_swarm.graph.run import Run

ItemT = TypeVar("ItemT")


def parents(note: Note, run: Run) -> list[Note]:
    return [run.claims[parent] for parent in note.derived_from if parent in run.claims]


def lineage(note: Note, run: Run) -> list[Note]:
    """Return the claim and all that it was derived from, earliest first."""
    return _reachable(note, lambda child: parents(child, run))[::-1]


@dataclass(eq=False)
class Wording:
    """A claim as one role worded it. Triage agents that all pass on the same line share one wording."""

    id: str
    copies: dict[str, Note] = field(default_factory=dict)
    # The edges it was sent along, each with its gate's verdict, or None where there is no gate.
    sent: dict[str, Verdict | None] = field(default_factory=dict)
    parents: list["Wording"] = field(default_factory=list)
    children: list["Wording"] = field(default_factory=list)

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

    def ancestors(self) -> list["Wording"]:
        """Oldest first."""
        return list(reversed(_reachable(self, lambda wording: wording.parents)[1:]))

    def with_descendants(self) -> list["Wording"]:
        return _reachable(self, lambda wording: wording.children)


def wordings_of(run: Run, prefix: str) -> dict[str, Wording]:
    """Map the id of every claim that was sent to its wording, in the order of the hops."""
    by_key: dict[object, Wording] = {}
    by_id: dict[str, Wording] = {}
    for edge, hop in run.hops.items():
        for note in hop.sent.claims:
            key = (role_of(note.author), note.topic, note.text, note.citations)
            wording = by_key.setdefault(key, Wording(f"{prefix}-claim-{len(by_key)}"))
            wording.copies[note.id] = note
            wording.sent[edge] = hop.verdicts.get(note.id)
            for parent in (by_id[each] for each in note.derived_from if each in by_id):
                if parent is not wording and parent not in wording.parents:
                    wording.parents.append(parent)
                    parent.children.append(wording)
            by_id[note.id] = wording
    return by_id


def _reachable(start: ItemT, next_to: Callable[[ItemT], Iterable[ItemT]]) -> list[ItemT]:
    """Return `start` and all that it leads to, each once, nearest first."""
    found, waiting = {start: None}, deque([start])
    while waiting:
        for item in next_to(waiting.popleft()):
            if item not in found:
                found[item] = None
                waiting.append(item)
    return list(found)
