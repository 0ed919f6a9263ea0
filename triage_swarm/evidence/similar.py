"""Suggest which older ticket a new one duplicates. docs/duplicates.md has the method and its figures."""

import datetime as dt
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from triage_swarm.evidence.embeddings import Embedder
from triage_swarm.evidence.index import DECIMALS, EmbeddedTexts, best_rows
from triage_swarm.evidence.lexical import TermIndex, words
from triage_swarm.evidence.ticket_text import Template, TicketText, split_ticket
from triage_swarm.evidence.tickets import Ticket, id_order
from triage_swarm.evidence.topics import group_topics
from triage_swarm.evidence.vectors import Location

__all__ = ["Candidate", "find_similar", "group_topics"]

# Fitted on the tuning part of benchmarks/duplicates.py.
WORD_SHARE = 0.3
TITLE_WEIGHT = 3
AGE_WEIGHT = 0.1
CLOSED_WEIGHT = 0.2
LIKELY = 0.7

MONTH = 30 * 86_400
UNKNOWN_AGE_MONTHS = 3
FEWEST_WORDS = 3
LINES_COMPARED = 40
LINE_CHARACTERS = 200


class Candidate(NamedTuple):
    id: str
    # From 0 to 1: `similarity`, lowered if the older ticket is old or long closed.
    score: float
    # Sure enough to propose as the ticket's outcome. Only the first candidate can be.
    likely: bool
    # The lines of the new and the older ticket that have most in common.
    ticket_line: str
    candidate_line: str
    # How alike the texts are, from 0 to 1, whatever their dates.
    similarity: float = 0.0


def find_similar(
    tickets: Sequence[Ticket],
    history: Sequence[Ticket],
    embedder: Embedder,
    top: int = 3,
    location: Location = None,
) -> dict[str, list[Candidate]]:
    """Return the `top` older tickets of `history` for each of `tickets`, best first. The two may overlap."""
    if not history or not tickets:
        return {ticket.id: [] for ticket in tickets}
    timeline = _Timeline(tickets, history)
    past = [split_ticket(ticket) for ticket in timeline.past]
    # Learnt from history alone, so that another day's inbox does not change what is embedded for it.
    template = Template(past)
    past = [template.remove(text) for text in past]
    new = [template.remove(split_ticket(ticket)) for ticket in tickets]
    stored = EmbeddedTexts([text.gist for text in past], embedder, location)
    asked = EmbeddedTexts([text.gist for text in new], embedder, location)
    terms = TermIndex(map(_searched, past))

    found: dict[str, list[Candidate]] = {}
    for ticket, text, cosines in zip(tickets, new, stored.cosines(asked), strict=True):
        alike = ((1 - WORD_SHARE) * cosines + WORD_SHARE * terms.cosines(_searched(text))).clip(0, 1)
        # As a power, staleness costs a loose match much and an exact copy nothing.
        scores = (alike ** timeline.staleness(ticket)).round(DECIMALS) * timeline.open_to(ticket)
        lines = _LineMatcher(text, terms)
        found[ticket.id] = [
            Candidate(
                timeline.past[row].id,
                float(scores[row]),
                place == 0 and float(scores[row]) >= LIKELY and not _is_doubtful(text, past[row]),
                *lines.match(past[row]),
                similarity=round(float(alike[row]), DECIMALS),
            )
            for place, row in enumerate(best_rows(scores, top))
            if scores[row] > 0
        ]
    return found


class _Timeline:
    """All tickets in one order of age. Suggestions only point back in it, so they form no cycle."""

    def __init__(self, tickets: Sequence[Ticket], history: Sequence[Ticket]) -> None:
        times: dict[str, float] = {}
        previous = -math.inf
        # A past ticket with no date follows the id before it; a new one comes after all others.
        for ticket in sorted(history, key=lambda ticket: id_order(ticket.id)):
            previous = times[ticket.id] = _seconds(ticket.created, previous)
        for ticket in tickets:
            times[ticket.id] = _seconds(ticket.created, times.get(ticket.id, math.inf))
        by_age = sorted(times, key=lambda name: (times[name], id_order(name)))
        self._places = {name: place for place, name in enumerate(by_age)}

        self.past = sorted({past.id: past for past in history}.values(), key=lambda t: self._places[t.id])
        self._created = np.array([_seconds(ticket.created, math.nan) for ticket in self.past])
        self._closed = np.array([_seconds(ticket.resolved, math.inf) for ticket in self.past])
        self._reach = np.array(self._follow_links(tickets))

    def open_to(self, ticket: Ticket) -> np.ndarray:
        """Say, for each past ticket, whether it may be suggested for `ticket`."""
        return self._reach < self._places[ticket.id]

    def staleness(self, ticket: Ticket) -> np.ndarray:
        """Return 1 for a past ticket just opened, and more for each month since then and since it closed."""
        now = _seconds(ticket.created, math.nan)
        age = np.nan_to_num((now - self._created) / MONTH, nan=UNKNOWN_AGE_MONTHS).clip(0)
        closed = np.fmax((now - self._closed) / MONTH, 0)
        return np.asarray(1 + AGE_WEIGHT * np.log1p(age) + CLOSED_WEIGHT * np.log1p(closed))

    def _follow_links(self, tickets: Sequence[Ticket]) -> list[int]:
        """Place a past ticket that is already marked as a duplicate of a new one no earlier than that."""
        marked: dict[str, list[str]] = {}
        for ticket in self.past:
            for original in ticket.duplicate_of:
                marked.setdefault(original, []).append(ticket.id)
        reach: dict[str, int] = {}
        for place, name in sorted(((self._places[t.id], t.id) for t in tickets), reverse=True):
            waiting = [name]
            while waiting:
                if (linked := waiting.pop()) not in reach:
                    reach[linked] = place
                    waiting += marked.get(linked, [])
        return [max(self._places[ticket.id], reach.get(ticket.id, 0)) for ticket in self.past]


def _seconds(moment: dt.datetime | None, unknown: float) -> float:
    return moment.replace(tzinfo=moment.tzinfo or dt.UTC).timestamp() if moment else unknown


def _searched(text: TicketText) -> str:
    return "\n".join((text.title,) * (TITLE_WEIGHT - 1) + text.lines)


def _is_doubtful(new: TicketText, old: TicketText) -> bool:
    """Spot two kinds of false twin: tickets that say next to nothing, and siblings cut from one pattern.

    "Update to 4.1" and "Update to 4.2", or one title for iOS and for Android, score high and differ.
    """
    ours, theirs = ({" ".join(words(word)) for word in t.title.lower().split()} - {""} for t in (new, old))
    swapped = ours - theirs, theirs - ours
    siblings = bool(ours & theirs) and all(len(side) == 1 for side in swapped)
    numbered = all(any(map(str.isdigit, "".join(side))) for side in swapped)
    return siblings or numbered or min(len(set(words(text.gist))) for text in (new, old)) < FEWEST_WORDS


class _LineMatcher:
    """Finds the lines of a new ticket and an older one that share the rarest words."""

    def __init__(self, new: TicketText, terms: TermIndex) -> None:
        weights = terms.weigh(_searched(new))
        self._columns = {term: column for column, term in enumerate(weights)}
        self._lines, present = self._read(new)
        # Whole numbers add up alike on every machine.
        self._weights = present * np.rint(np.array(list(weights.values())) * 10**DECIMALS)

    def match(self, old: TicketText) -> tuple[str, str]:
        """Return the titles, unless another pair of lines does better."""
        lines, present = self._read(old)
        ours, theirs = divmod(int((self._weights @ present.T).argmax()), len(lines))
        return self._lines[ours], lines[theirs]

    def _read(self, text: TicketText) -> tuple[list[str], np.ndarray]:
        lines = [line[:LINE_CHARACTERS] for line in text.lines[:LINES_COMPARED]]
        present = np.zeros((len(lines), len(self._columns)))
        for row, line in enumerate(lines):
            for term in self._columns.keys() & words(line):
                present[row, self._columns[term]] = 1
        return lines, present
