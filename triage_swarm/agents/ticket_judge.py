"""A local model that scores what a ticket says, and whether a record is about it."""

import sys
from collections.abc import Sequence

from triage_swarm.agents import questions
from triage_swarm.agents.questions import Question, TicketFact
from triage_swarm.agents.ticket_model import TicketModel
from triage_swarm.evidence.changes import what_it_says
from triage_swarm.evidence.records import Record
from triage_swarm.evidence.ticket_text import own_words
from triage_swarm.evidence.tickets import Ticket
from triage_swarm.gate.claims import Blocked
from triage_swarm.gate.judge import Judge
from triage_swarm.gate.score_cache import ScoreCache

RECORD_CHARACTERS = 800

# A record that scores PROBABLE is worth a person's look, and one that scores SURE is taken to be about the
# ticket. A changelog is full of near misses, so an entry must be PROVEN to close a ticket as fixed.
PROBABLE, SURE, PROVEN = 0.25, 0.7, 0.8


class TicketJudge:
    """Search and the gates share one, so each question is scored once in a run."""

    def __init__(self, judge: Judge | None = None) -> None:
        self._judge = judge or TicketModel()
        self._scores = ScoreCache(limit=sys.maxsize)

    def states(self, ticket: Ticket, facts: Sequence[TicketFact]) -> list[float]:
        """Raise `Blocked` if the judge fails, since a score of 0 would deny the fact."""
        return self.ask([questions.states(own_words(ticket), fact) for fact in facts], strict=True)

    def is_about(self, ticket: Ticket, records: Sequence[Record], strict: bool = False) -> list[float]:
        """Score whether each entry is about the ticket's fault, or each page answers its question."""
        text, asked = own_words(ticket), []
        for record in records:
            if record.kind == "page":
                page = f"{record.section}: {record.text}" if record.section else record.text
                asked.append(questions.answered_by(text, page[:RECORD_CHARACTERS]))
            else:
                asked.append(questions.same_fault(text, what_it_says(record)[:RECORD_CHARACTERS]))
        return self.ask(asked, strict)

    def ask(self, asked: Sequence[Question], strict: bool = False) -> list[float]:
        """A question on which the judge fails scores 0. Where 0 could close a ticket, `strict` raises."""
        scores = self._scores.ask(self._judge, asked)
        for score in scores:
            if strict and isinstance(score, Blocked):
                raise score
        return [0 if isinstance(score, Blocked) else score for score in scores]
