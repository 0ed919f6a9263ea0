"""Suggest which older ticket a new one duplicates. docs/duplicates.md has the figures.

1. Clean each ticket of its form, and of wording that many tickets share (ticket_text.py).
2. Compare it with older tickets only, by embedding and by TF-IDF.
3. Lower the score of one that is old or long closed.
4. Replace one that was closed as a duplicate by its original.
5. Mark the best as likely if it scores enough, unless the two only read alike (false_twins.py). If its fix
   should have reached this customer, mark it as a possible regression instead.
"""

import datetime as dt
import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from triage_swarm.evidence.embeddings import Embedder
from triage_swarm.evidence.false_twins import are_false_twins
from triage_swarm.evidence.headings import version_number
from triage_swarm.evidence.index import DECIMALS, EmbeddedTexts, best_rows
from triage_swarm.evidence.lexical import TermIndex, search_terms
from triage_swarm.evidence.statuses import Ending, ending
from triage_swarm.evidence.ticket_text import Template, TicketText, split_ticket
from triage_swarm.evidence.tickets import Ticket, id_order
from triage_swarm.evidence.topics import group_topics
from triage_swarm.evidence.vectors import Location

__all__ = ["Candidate", "distinct", "find_similar", "group_topics", "nearest_tickets"]

# Fitted on the tuning part of benchmarks/duplicates.py.
WORD_SHARE = 0.3
TITLE_WEIGHT = 3
AGE_WEIGHT = 0.1
CLOSED_WEIGHT = 0.2
LIKELY = 0.7
JUST_UNDER_LIKELY = 0.69

MONTH = 30 * 86_400
UNKNOWN_AGE_MONTHS = 3
# More matches are looked at than are suggested, since several may be copies of one original.
MATCHES_PER_SUGGESTION = 3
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
    # In place of `likely`, where the older ticket's fix should already have reached this customer.
    possible_regression: bool = False
    # The closed copy of `id` whose text matched. Empty if the text was that of `id` itself.
    via: str = ""


def find_similar(
    tickets: Sequence[Ticket],
    history: Sequence[Ticket],
    embedder: Embedder,
    top: int = 3,
    location: Location = None,
) -> dict[str, list[Candidate]]:
    """Return the `top` older tickets of `history` for each of `tickets`, best first. The two may overlap."""
    found = nearest_tickets(tickets, history, embedder, top * MATCHES_PER_SUGGESTION, location)
    return {name: distinct(matches)[:top] for name, matches in found.items()}


def distinct(matches: Sequence[Candidate]) -> list[Candidate]:
    """Keep the best match that leads to each original."""
    best: dict[str, Candidate] = {}
    for match in matches:
        best.setdefault(match.id, match)
    return list(best.values())


def nearest_tickets(
    tickets: Sequence[Ticket], history: Sequence[Ticket], embedder: Embedder, top: int, location: Location
) -> dict[str, list[Candidate]]:
    """Like `find_similar`, but an original comes once for each of its copies that matches."""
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
    originals = _originals(timeline.past)
    endings = np.array([ending(original) for original in originals])
    is_open, is_unlinked_copy = endings == Ending.OPEN, endings == Ending.DUPLICATE

    found: dict[str, list[Candidate]] = {ticket.id: [] for ticket in tickets}
    for ticket, text, cosines in zip(tickets, new, stored.cosines(asked), strict=True):
        alike = ((1 - WORD_SHARE) * cosines + WORD_SHARE * terms.cosines(_searched(text))).clip(0, 1)
        # As a power, staleness costs a loose match much and an exact copy nothing.
        scores = (alike ** timeline.staleness(ticket)).round(DECIMALS) * timeline.open_to(ticket)
        if scores[is_open].max(initial=0) >= LIKELY:
            # That open ticket is probably the original, which the export does not name.
            scores[is_unlinked_copy] = scores[is_unlinked_copy].clip(max=JUST_UNDER_LIKELY)
        lines = _LineMatcher(text, terms)
        for place, row in enumerate(row for row in best_rows(scores, top) if scores[row] > 0):
            matched, original, score = timeline.past[row], originals[row], float(scores[row])
            is_same = place == 0 and score >= LIKELY and not are_false_twins(text, past[row])
            came_back = is_same and _should_have_the_fix(ticket, original)
            candidate = Candidate(
                original.id,
                score,
                is_same and not came_back,
                *lines.match(past[row]),
                similarity=round(float(alike[row]), DECIMALS),
                possible_regression=came_back,
                via="" if matched is original else matched.id,
            )
            found[ticket.id].append(candidate)
    return found


def _originals(past: Sequence[Ticket]) -> list[Ticket]:
    """For each ticket, itself or, if it was closed as a copy, the one that the tracker's links lead to."""
    by_id = {ticket.id: ticket for ticket in past}
    ends: dict[str, Ticket] = {}
    for ticket in past:
        chain: set[str] = set()
        while ticket.id not in ends and ticket.id not in chain:
            chain.add(ticket.id)
            linked = [by_id[name] for name in ticket.duplicate_of if name in by_id]
            if linked and ending(ticket) is Ending.DUPLICATE:
                ticket = linked[0]
        ends |= dict.fromkeys(chain, ends.get(ticket.id, ticket))
    return [ends[ticket.id] for ticket in past]


def _should_have_the_fix(ticket: Ticket, past: Ticket) -> bool:
    """Whether `past` was fixed before `ticket` came in, in a version that this customer may run."""
    if ending(past) is not Ending.FIXED:
        return False
    if _seconds(past.resolved, -math.inf) > _seconds(ticket.created, math.inf):
        return False
    released = [version for version in past.fix_versions if version not in past.unreleased_versions]
    if past.fix_versions and not released:
        return False
    fixed_in, runs = _numbers(released), _numbers(ticket.versions)
    return not fixed_in or not runs or max(runs) >= min(fixed_in)


def _numbers(versions: Sequence[str]) -> list[tuple[int, ...]]:
    """A tracker may write "Release 4.2" or "v4.2"."""
    return [version_number(found[0]) for version in versions if (found := re.search(r"\d+\.\d.*", version))]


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
            for term in self._columns.keys() & search_terms(line):
                present[row, self._columns[term]] = 1
        return lines, present
