"""Check intake's reading against its ticket. A "no" is a claim as much as a "yes" is."""

from collections.abc import Mapping

from triage_swarm.agents import questions
from triage_swarm.agents.handoff import Reading
from triage_swarm.agents.questions import TicketFact
from triage_swarm.agents.routing import names_a_vulnerability
from triage_swarm.agents.ticket_judge import PROBABLE, TicketJudge
from triage_swarm.evidence.ticket_text import own_words
from triage_swarm.evidence.tickets import Ticket
from triage_swarm.gate.claims import Blocked
from triage_swarm.gate.language import is_foreign

EMERGENCIES = {
    "security": TicketFact.SECURITY,
    "data loss": TicketFact.DATA_LOSS,
    "outage": TicketFact.OUTAGE,
}
# The score that the judge must give a fact. A low one will do for a fact that intake read too, since it only
# keeps a ticket open.
HINTED = 0.15
# For an emergency that intake read, where a false alarm costs more.
LIKELY = 0.35
# For any fact that intake missed.
BEYOND_DOUBT = 0.6


class ReadingCheck:
    def __init__(self, tickets: Mapping[str, Ticket], judge: TicketJudge) -> None:
        self._tickets, self._judge = tickets, judge

    def checked(self, reading: Reading) -> Reading:
        """Check what decides a ticket's place in the digest: its problem, and whether it is an emergency."""
        ticket = self._tickets[reading.ticket]
        if is_foreign(own_words(ticket)):
            return reading.model_copy(update={"problem": ""})
        try:
            emergency = self.emergency_in(ticket, reading)
        except Blocked:
            # A judge that failed has not shown intake to be wrong. The closing rules report the failure.
            emergency = reading.emergency
        problem = reading.problem if reading.problem and self._is_its_problem(ticket, reading.problem) else ""
        return reading.model_copy(update={"emergency": emergency, "problem": problem})

    def emergency_in(self, ticket: Ticket, reading: Reading) -> str:
        """Return the likeliest emergency that the ticket bears out, or "". This may raise `Blocked`."""
        scores = dict(zip(EMERGENCIES, self._judge.states(ticket, list(EMERGENCIES.values())), strict=True))
        if names_a_vulnerability(ticket):
            return "security"
        needed = {name: LIKELY if name == reading.emergency else BEYOND_DOUBT for name in EMERGENCIES}
        if reading.kind == "question":
            # Customers who have not noticed a break-in or a leak ask about it as a how-to.
            needed["security"] = HINTED
        borne_out = [name for name, score in scores.items() if score >= needed[name]]
        return max(borne_out, key=lambda name: scores[name], default="")

    def confirms(self, ticket: Ticket, fact: TicketFact, intake_read_it: bool) -> bool:
        """Check one of the other facts. Few tickets need them, so they are scored only when asked for."""
        [score] = self._judge.states(ticket, [fact])
        return score >= (HINTED if intake_read_it else BEYOND_DOUBT)

    def _is_its_problem(self, ticket: Ticket, problem: str) -> bool:
        [score] = self._judge.ask([questions.same_fault(own_words(ticket), problem)])
        return score >= PROBABLE
