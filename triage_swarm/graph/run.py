"""A finished run: what crossed each edge, and how each ticket ended. Scoring and reports need only this."""

import datetime as dt
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Literal, Self

from pydantic import BaseModel, computed_field

from triage_swarm.agents.desk import Desk
from triage_swarm.agents.handoff import CLOSING_ACTIONS, Action, Decision, FollowUp, Note, Reading
from triage_swarm.agents.roster import TRIAGE_AGENTS
from triage_swarm.evidence.sightings import Sighting, Spike
from triage_swarm.evidence.similar import distinct
from triage_swarm.gate.claims import Citation
from triage_swarm.graph.edges import ACTION_EDGES, EDGES, REPORT_EDGE
from triage_swarm.graph.guard import Hop
from triage_swarm.graph.spikes import SPIKE_TICKETS, find_spikes

DUPLICATES_SUGGESTED = 3
# Weaker matches than this are noise to a reader.
WORTH_SUGGESTING = 0.3

SinceLastRun = Literal["", "new", "changed", "unchanged"]


class Duplicate(BaseModel, frozen=True):
    id: str
    score: float
    status: str
    ticket_line: str
    candidate_line: str


class Outcome(BaseModel, frozen=True):
    id: str
    title: str
    topic: str
    agent: str
    queue: str
    priority: str
    action: Action
    reason: str
    premises: tuple[str, ...] = ()
    citations: tuple[Citation, ...] = ()
    duplicates: tuple[Duplicate, ...] = ()
    created: dt.datetime | None = None
    # The fault in a sentence, as intake read it. Empty if the ticket reports none, or no reading arrived.
    fault: str = ""
    # "outage", "data loss", "security", or the name of one of the user's own rules. Empty if not urgent.
    urgent: str = ""
    follow_up: FollowUp = ""
    # The release that this customer should install, and a draft reply that has passed the gate.
    release: str = ""
    reply: str = ""
    # Filled in afterwards, where the output folder has had an earlier run.
    since_last_run: SinceLastRun = ""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def priority_basis(self) -> Literal["rule", "guess"]:
        """In a backtest the model's priority was no better than always giving the commonest one."""
        return "rule" if self.urgent else "guess"

    def sighting(self) -> Sighting:
        is_proven = self.action == "already_fixed" or self.follow_up in (
            "possible_regression",
            "tell_customer",
        )
        return Sighting(
            ticket=self.id,
            created=self.created,
            fault=self.fault,
            outage=self.urgent == "outage",
            entry=self.citations[0].source if self.citations and self.release and is_proven else "",
            fixed_in=self.release if self.follow_up == "possible_regression" else "",
        )


class Topic(BaseModel, frozen=True):
    """A topic as the final report has it."""

    id: str
    outcomes: tuple[Outcome, ...]
    lines: tuple[Note, ...]
    is_spike: bool = False

    @property
    def explanations(self) -> list[Note]:
        return [line for line in self.lines if line.kind in ("finding", "advice")]

    @property
    def is_unexplained_spike(self) -> bool:
        return self.is_spike and not self.explanations


class Run(BaseModel, frozen=True):
    hops: dict[str, Hop]
    outcomes: tuple[Outcome, ...]
    priorities: tuple[str, ...]
    # Worst first.
    spikes: tuple[Spike, ...] = ()
    # Filled in afterwards, for readers: no agent or check ever sees these.
    model: str = ""
    injected: str = ""
    resolved_skipped: int = 0

    @classmethod
    def of(cls, hops: Mapping[str, Hop], outcomes: Sequence[Outcome], desk: Desk) -> Self:
        in_order = {edge: hops[edge] for edge in EDGES}
        priorities = tuple(desk.queues.priorities)
        spikes = find_spikes([outcome.sighting() for outcome in outcomes], desk)
        in_outage = {ticket for spike in spikes if spike.outage for ticket in spike.tickets}

        def raised(outcome: Outcome) -> Outcome:
            """An open ticket in an outage is urgent, even if it did not read as one on its own."""
            if outcome.id not in in_outage or outcome.urgent or outcome.action in CLOSING_ACTIONS:
                return outcome
            ticket = desk.tickets[outcome.id]
            queue, priority, _ = desk.queues.apply_rules(ticket, outcome.queue, outcome.priority, "outage")
            return outcome.model_copy(update={"urgent": "outage", "queue": queue, "priority": priority})

        return cls(hops=in_order, outcomes=tuple(map(raised, outcomes)), priorities=priorities, spikes=spikes)

    @property
    def gated_edges(self) -> list[str]:
        return [edge for edge, hop in self.hops.items() if hop.gated]

    @property
    def title(self) -> str:
        gates = len(self.gated_edges)
        return f"Gated: {gates} of {len(self.hops)} edges" if gates else "Ungated"

    @cached_property
    def claims(self) -> dict[str, Note]:
        """Every claim that was sent, blocked or not, by id."""
        return {note.id: note for hop in self.hops.values() for note in hop.sent.claims}

    @cached_property
    def blocked(self) -> dict[str, str]:
        """The text of each claim that a gate stopped, and why."""
        return {
            note.text: verdict.reason
            for hop in self.hops.values()
            for note in hop.sent.claims
            if (verdict := hop.verdicts.get(note.id)) and not verdict.passed
        }

    @cached_property
    def topics(self) -> list[Topic]:
        """The report's order: unexplained spikes first, then by size."""
        outcomes: dict[str, list[Outcome]] = {}
        lines: dict[str, list[Note]] = {}
        for outcome in self.outcomes:
            outcomes.setdefault(outcome.topic, []).append(outcome)
        for note in self.hops[REPORT_EDGE].delivered.claims:
            lines.setdefault(note.topic, []).append(note)
        in_spikes = {ticket for spike in self.spikes for ticket in spike.tickets}
        topics = [
            Topic(
                id=topic,
                outcomes=tuple(own),
                lines=tuple(lines.get(topic, [])),
                is_spike=sum(outcome.id in in_spikes for outcome in own) >= SPIKE_TICKETS,
            )
            for topic, own in outcomes.items()
        ]
        return sorted(topics, key=lambda topic: (not topic.is_unexplained_spike, -len(topic.outcomes)))

    def agreeing(self, line: Note) -> set[str]:
        """Find the triage agents whose model accepted a report line's claim, and rested a decision on it."""
        decisions = (decision for edge in ACTION_EDGES for decision in self.hops[edge].sent.decisions)
        return {each.author for each in decisions if not set(each.premises).isdisjoint(line.derived_from)}

    def agreement(self, line: Note) -> str:
        """Count who agreed with a report line beside what it rests on: six echoes are one source."""
        agents, sources = len(self.agreeing(line)), len(set(line.citations))
        rests_on = "1 source" if sources == 1 else f"{sources} sources"
        if not agents:
            return rests_on
        return f"1 agent, {rests_on}" if agents == 1 else f"{agents} agents, {rests_on}"


def outcomes_of(hops: Mapping[str, Hop], desk: Desk) -> list[Outcome]:
    """Give every ticket exactly one outcome, in the inbox's order, whatever did or did not arrive."""
    arrived = [hops[edge].delivered for edge in ACTION_EDGES]
    claims = {note.id: note for handoff in arrived for note in handoff.claims}
    decisions = {decision.ticket: decision for handoff in arrived for decision in handoff.decisions}
    for agent in TRIAGE_AGENTS:
        for ticket in desk.share(agent):
            if ticket.id not in decisions:
                decision = desk.left_open(ticket, agent, desk.unread(ticket))
                decisions[ticket.id] = decision.escalated("Needs a person: no decision arrived.")

    def outcome(decision: Decision) -> Outcome:
        ticket = desk.tickets[decision.ticket]
        reading = decision.reading or Reading(ticket=ticket.id)
        if reading.emergency and not decision.urgent:
            # Only the gate after triage saw it.
            decision = desk.left_open(ticket, decision.author, reading, decision.queue, decision.priority)
        cited = [c for premise in decision.premises if premise in claims for c in claims[premise].citations]
        if decision.entry and decision.entry not in [citation.source for citation in cited]:
            cited.append(Citation(source=decision.entry))
        is_fault = reading.kind == "bug" or reading.emergency == "outage"
        return Outcome(
            id=ticket.id,
            title=ticket.title,
            topic=desk.topic_of[ticket.id],
            agent=decision.author,
            created=ticket.created,
            citations=tuple(cited),
            duplicates=_duplicates(ticket.id, desk),
            fault=(reading.problem or ticket.title) if is_fault else "",
            **decision.model_dump(exclude={"ticket", "author", "reading", "entry"}),
        )

    return [outcome(decisions[ticket_id]) for ticket_id in desk.tickets]


def _duplicates(ticket_id: str, desk: Desk) -> tuple[Duplicate, ...]:
    return tuple(
        Duplicate(
            id=near.id,
            score=near.score,
            status=desk.history[near.id].resolution or desk.history[near.id].status,
            ticket_line=near.ticket_line,
            candidate_line=near.candidate_line,
        )
        for near in distinct(desk.neighbours[ticket_id])[:DUPLICATES_SUGGESTED]
        if near.likely or near.score >= WORTH_SUGGESTING
    )
