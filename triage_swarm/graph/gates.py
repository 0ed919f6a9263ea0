"""Put the evidence gate on the chosen edges."""

from collections.abc import Iterable

from triage_swarm.agents.ticket_judge import TicketJudge
from triage_swarm.evidence.source_records import SourceRecords
from triage_swarm.gate.core import Gate
from triage_swarm.gate.judge import Judge
from triage_swarm.graph.closing import ClosingRules
from triage_swarm.graph.guard import Guard
from triage_swarm.graph.review import HoldForPerson, WithReviews


def evidence_gates(
    desk: SourceRecords,
    edges: Iterable[str],
    judge: Judge | None = None,
    hold: Iterable[str] = (),
    ticket_judge: TicketJudge | None = None,
) -> dict[str, Guard]:
    """All edges share one gate and its verdicts. On the edges in `hold`, blocked claims wait for a person."""
    gate = Gate(WithReviews(desk.evidence()), judge)
    rules = ClosingRules(desk, gate.judge, ticket_judge)
    guards = dict.fromkeys(edges, Guard(gate, rules, rules.readings))
    return guards | dict.fromkeys(hold, Guard(HoldForPerson(gate), rules, rules.readings))
