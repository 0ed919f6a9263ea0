"""Walk a ticket's outcome or a report sentence back to the agent and the step where it began.

Only the trace and the evidence are read. A run's `injected` label never is.
"""

from collections.abc import Mapping
from typing import Literal

from pydantic import BaseModel

from triage_swarm.agents.handoff import Handoff, Note
from triage_swarm.errors import UserError
from triage_swarm.gate.claims import Citation, Verdict
from triage_swarm.graph.edges import REPORT_EDGE, ends
from triage_swarm.graph.guard import Guard, Hop
from triage_swarm.graph.run import Outcome, Run

Change = Literal["wrote", "reworded", "passed on", "replaced", "decided"]


class Step(BaseModel, frozen=True):
    """One claim or decision on one edge. `passed` is what a gate there said or would say, if known."""

    agent: str
    did: Change
    edge: str
    text: str
    citations: tuple[Citation, ...] = ()
    gated: bool
    passed: bool | None
    reason: str


class Explanation(BaseModel, frozen=True):
    subject: str
    origin: Step
    # From the first hand to the last. Where a claim came by several triage agents, the first one's path.
    steps: list[Step]
    # Gating any one of these sets of edges would have stopped it. None: there was no evidence to ask.
    stopped_by: list[list[str]] | None
    # Claims on a ticket's topic that were blocked on their way to its triage agent.
    never_arrived: list[Step] = []


class Why:
    """With `gates`, edges that had no gate are asked what they would have said."""

    def __init__(self, run: Run, gates: Mapping[str, Guard] | None = None) -> None:
        self._run, self._gates = run, gates

    def about(self, subject: str) -> Explanation:
        """`subject` is a ticket's id, or words from one sentence of the report."""
        wanted = " ".join(subject.casefold().split())
        for outcome in self._run.outcomes:
            if outcome.id.casefold() == wanted:
                return self.ticket(outcome)
        lines = self._run.hops[REPORT_EDGE].delivered.claims
        for line in lines:
            if wanted == line.text.casefold():
                return self.sentence(line)
        found = [line for line in lines if wanted in line.text.casefold()]
        if len(found) != 1:
            problem = "is in several sentences" if found else "is no ticket's id, and is in no sentence"
            listed = "".join(f"\n  {line.text}" for line in found or lines)
            raise UserError(f"{subject!r} {problem} of the report:{listed or ' it is empty'}")
        return self.sentence(found[0])

    def sentence(self, line: Note) -> Explanation:
        return self._explain(line.text, self._paths(line, REPORT_EDGE))

    def ticket(self, outcome: Outcome) -> Explanation:
        subject = f"{outcome.id}: {outcome.action.replace('_', ' ')}"
        hop = self._run.hops[f"{outcome.agent}:orchestrator"]
        # A gate may have turned the decision back, so start from the one that was sent.
        sent = [decision for decision in hop.sent.decisions if decision.ticket == outcome.id]
        premises = [note for note in hop.sent.claims if sent and note.id in sent[0].premises]
        verdict = self._verdict(hop, Handoff.of([*premises, *sent]), outcome.id)
        decision = sent[0] if sent else outcome
        text = f"{decision.action.replace('_', ' ')}: {decision.reason}"
        decided = _step(outcome.agent, "decided", hop, text, (), verdict)
        paths = [path for note in premises for path in self._paths(note, hop.edge)]
        explanation = self._explain(subject, [[*path, decided] for path in paths] if paths else [[decided]])
        return explanation.model_copy(update={"never_arrived": self._blocked_before(outcome)})

    def _blocked_before(self, outcome: Outcome) -> list[Step]:
        upstream = {outcome.agent}
        for sender, receiver in map(ends, reversed(self._run.hops)):
            if receiver in upstream:
                upstream.add(sender)
        hops = [hop for edge, hop in self._run.hops.items() if ends(edge)[1] in upstream]
        return [
            self._paths(note, hop.edge)[0][-1]
            for hop in hops
            for note in hop.sent.claims
            if note.topic == outcome.topic and hop.gated and not hop.verdicts[note.id].passed
        ]

    def _paths(self, note: Note, edge: str) -> list[list[Step]]:
        """Every way by which the claim came to be sent along `edge`."""
        hop = self._run.hops[edge]
        # An edge leads to a later agent, so this ends even on a trace whose ids run in a circle.
        before = [
            (old, earlier.edge)
            for earlier in self._run.hops.values()
            if ends(earlier.edge)[1] == ends(edge)[0]
            for old in earlier.delivered.claims
            if old.id in note.derived_from
        ]
        verdict = self._verdict(hop, Handoff.of([note]), note.id)
        step = _step(
            note.author, _did(note, [old for old, _ in before]), hop, note.text, note.citations, verdict
        )
        return [[*path, step] for old, came_by in before for path in self._paths(old, came_by)] or [[step]]

    def _verdict(self, hop: Hop, items: Handoff, key: str) -> Verdict | None:
        if not hop.gated and self._gates:
            hop = self._gates[hop.edge].screen(Hop(edge=hop.edge, sent=items, delivered=items))
        return hop.verdicts.get(key)

    def _explain(self, subject: str, paths: list[list[Step]]) -> Explanation:
        return Explanation(
            subject=subject,
            origin=origin(paths[0]),
            steps=paths[0],
            stopped_by=_stopping_edges(paths) if self._gates else None,
        )


def origin(path: list[Step]) -> Step:
    """Return the step to blame: the first that a gate would block, or else the one that made the claim.

    An agent that replaces a claim makes a new one, so the steps before that are not to blame.
    """
    start = max(number for number, step in enumerate(path) if number == 0 or step.did == "replaced")
    return next((step for step in path[start:] if step.passed is False), path[start])


def _stopping_edges(paths: list[list[Step]]) -> list[list[str]]:
    """Return each set of edges on which gates would have blocked the claim on every one of its paths."""
    found = []
    # The paths end together but may begin at different agents, so steps are counted from the end.
    for from_end in range(min(map(len, paths)), 0, -1):
        steps = [path[-from_end] for path in paths]
        edges = list(dict.fromkeys(step.edge for step in steps))
        if all(step.passed is False for step in steps) and edges not in found:
            found.append(edges)
    return found


def _did(note: Note, before: list[Note]) -> Change:
    if not before:
        return "wrote"
    # Code carries citations along, so a claim with other citations is a new claim.
    if set(note.citations) != {citation for old in before for citation in old.citations}:
        return "replaced"
    return "passed on" if note.text == before[0].text else "reworded"


def _step(
    agent: str, did: Change, hop: Hop, text: str, citations: tuple[Citation, ...], verdict: Verdict | None
) -> Step:
    said = {"passed": verdict.passed, "reason": verdict.reason} if verdict else {"passed": None, "reason": ""}
    return Step(agent=agent, did=did, edge=hop.edge, text=text, citations=citations, gated=hop.gated, **said)
