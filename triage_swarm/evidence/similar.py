"""Suggest which older ticket a new one duplicates."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from triage_swarm.evidence.embeddings import Embedder
from triage_swarm.evidence.index import DECIMALS, Meanings, best_rows
from triage_swarm.evidence.lexical import TermIndex
from triage_swarm.evidence.ticket_text import split_ticket, template_lines
from triage_swarm.evidence.tickets import Ticket
from triage_swarm.evidence.vectors import Location


class Candidate(NamedTuple):
    id: str
    score: float
    likely: bool
    ticket_line: str
    candidate_line: str


def find_similar(
    tickets: Sequence[Ticket],
    history: Sequence[Ticket],
    embedder: Embedder,
    top: int = 3,
    location: Location = None,
) -> dict[str, list[Candidate]]:
    if not history:
        return {ticket.id: [] for ticket in tickets}
    past = [split_ticket(t) for t in history]
    template = template_lines(past)
    gists = [text.without(template).gist for text in past]
    new = [split_ticket(t).without(template).gist for t in tickets]
    terms = TermIndex(gists)
    cosines = Meanings(gists, embedder, location).cosines(Meanings(new, embedder, location))
    found = {}
    for ticket, gist, cosine in zip(tickets, new, cosines, strict=True):
        scores = ((cosine.clip(0, 1) + terms.cosines(gist)) / 2).round(DECIMALS)
        older = [
            p.id != ticket.id and not (p.created and ticket.created and p.created >= ticket.created)
            for p in history
        ]
        found[ticket.id] = [
            Candidate(history[r].id, float(scores[r]), bool(scores[r] > 0.7), ticket.title, history[r].title)
            for r in best_rows(np.where(older, scores, -1), top)
            if older[r]
        ]
    return found


def group_topics(tickets: Sequence[Ticket], embedder: Embedder) -> list[list[Ticket]]:
    meanings = Meanings([split_ticket(t).gist for t in tickets], embedder)
    groups: list[list[int]] = []
    for row, cosines in enumerate(meanings.cosines(meanings)):
        if group := next((g for g in groups if cosines[g].mean() > 0.65), None):
            group.append(row)
        else:
            groups.append([row])
    return [[tickets[row] for row in group] for group in groups]
