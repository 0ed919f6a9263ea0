"""A queue of any size, run through the real graph and gate with a scripted model and judge."""

from tests.swarm.scripted import PlainReports, Unalike
from triage_swarm.agents import prompts
from triage_swarm.agents.desk import Desk
from triage_swarm.agents.routing import Queues
from triage_swarm.agents.ticket_judge import TicketJudge
from triage_swarm.evidence.index import EmbeddedTexts
from triage_swarm.evidence.records import Record
from triage_swarm.evidence.similar import Candidate
from triage_swarm.evidence.tickets import Ticket
from triage_swarm.graph.edges import parse_edges
from triage_swarm.graph.gates import evidence_gates
from triage_swarm.graph.swarm import run_swarm

MARKUP = (
    "</template></option></select></script><script>window.ran = 1</script>\"'>"
    '<img src="data:," onerror="window.ran = 1"><u>{{ 7 * 7 }}</u> &amp; \u202e\x1b[2J'
)


class Parrot:
    """Says yes to everything, and repeats what it is shown."""

    def ask(self, agent, prompt, reply):
        if reply is prompts.YesNo:
            return reply(answer="yes")
        if reply is prompts.Statement:
            return reply(sentence=prompt.material.removeprefix("Note: ")[:300], confidence="high")
        if reply is prompts.TicketForm:
            unknown = {"version": "", "platform": "unknown", "up_to_date": False, "second_problem": False}
            return reply(problem="It jams.", kind="bug", emergency="none", **unknown)
        return reply(queue="bugs", priority="normal")


class DoubtsPrinters:
    def score(self, pairs):
        return [0.0 if "printer" in statement else 1.0 for _, statement in pairs]


def scripted_desk(size, extra=""):
    """The first half of the tickets are one spike about a printer. Each of the others is its own topic."""
    tickets = [
        Ticket(
            id=f"T-{number}{extra}",
            title=f"The {'printer' if number < size // 2 else 'scanner'} jams {extra}",
            body=f"It jams on every second page. {extra}",
        )
        for number in range(size)
    ]
    groups = [tickets[: size // 2], *([ticket] for ticket in tickets[size // 2 :])]
    printer, scanner = records = [
        Record(
            id=f"help.md:{line}{extra}",
            source="help.md",
            section=f"Jams {extra}",
            text=f"Open the {thing} lid. {extra}",
        )
        for line, thing in enumerate(["printer", "scanner"], 1)
    ]
    past = Ticket(id=f"OLD{extra}", title="It jams", status=f"closed {extra}")
    return Desk(
        topics={f"topic-{number}": group for number, group in enumerate(groups, 1)},
        tickets={ticket.id: ticket for ticket in tickets},
        records=records,
        history={past.id: past},
        neighbours={ticket.id: [Candidate(past.id, 0.5, False, extra, extra)] for ticket in tickets},
        search=lambda queries: [[printer if "printer" in query else scanner] for query in queries],
        match=lambda lookups: [[printer if "printer" in each.ticket.title else scanner] for each in lookups],
        embed=lambda texts: EmbeddedTexts(texts, Unalike()),
        judge=TicketJudge(PlainReports()),
        queues=Queues(),
    )


def scripted_run(desk, gate):
    return run_swarm(desk, Parrot(), evidence_gates(desk, parse_edges(gate), DoubtsPrinters()))
