"""Find the problems that several customers have met within a few days."""

import datetime as dt
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from triage_swarm.agents import questions
from triage_swarm.agents.desk import Desk
from triage_swarm.agents.questions import TicketFact
from triage_swarm.agents.ticket_judge import SURE
from triage_swarm.evidence.sightings import Sighting, Spike
from triage_swarm.evidence.ticket_text import own_words

SPIKE_TICKETS = 3
WINDOW = dt.timedelta(days=3)
# Faults whose sentences have a lower cosine than this are not worth a question to the judge.
ALIKE = 0.35
SAME_FAULT = 0.85
# How often the judge is asked about one ticket. It keeps the work in line with the queue.
MOST_TRIES = 3
# The judge gives about 0.01 to a ticket that is clearly about something else than an outage.
FAINT_HINT = 0.08
SAME_HOURS = dt.timedelta(hours=3)


def find_spikes(today: Sequence[Sighting], desk: Desk) -> tuple[Spike, ...]:
    """Return the spikes, worst first: a fix that did not hold, then an outage, then by size."""
    sightings = [*today, *_earlier([each for each in today if each.fault], desk)]
    outage_reports = [each for each in sightings if each.outage]
    if len(outage_reports) > 1:
        times = [report.created for report in outage_reports if report.created]
        sightings = [_during_an_outage(each, times, desk) for each in sightings]
    sightings = [each for each in sightings if each.fault]
    spikes = [
        _spike(group, desk)
        for group in _groups(sightings, desk)
        if any(each.ticket in desk.tickets for each in group)
    ]
    return tuple(sorted(spikes, key=lambda s: (not s.claimed_fixed_in, not s.outage, -len(s.tickets))))


def _earlier(today: Sequence[Sighting], desk: Desk) -> list[Sighting]:
    """Earlier mornings' sightings, and the past tickets that are most like today's, if they are recent."""
    past = [desk.history[near.id] for each in today for near in desk.neighbours[each.ticket]]
    known = {old.id: Sighting(ticket=old.id, created=old.created, fault=old.title) for old in past}
    known |= {each.ticket: each for each in desk.earlier}
    start = min((each.created for each in today if each.created), default=None)
    return [
        each
        for each in known.values()
        if each.ticket not in desk.tickets and start and each.created and each.created >= start - WINDOW
    ]


def _during_an_outage(sighting: Sighting, times: Sequence[dt.datetime], desk: Desk) -> Sighting:
    """While others report an outage, a ticket that only hints at one joins them, unless a fix explains it."""
    ticket = desk.tickets.get(sighting.ticket)
    if sighting.outage or sighting.entry or not ticket:
        return sighting
    if sighting.created and times and min(abs(sighting.created - time) for time in times) > SAME_HOURS:
        return sighting
    emergencies = [TicketFact.OUTAGE, TicketFact.DATA_LOSS, TicketFact.SECURITY]
    outage, *others = desk.judge.ask([questions.states(own_words(ticket), fact) for fact in emergencies])
    if outage < max(FAINT_HINT, *others):
        return sighting
    return sighting.model_copy(update={"outage": True, "fault": sighting.fault or ticket.title})


def _groups(sightings: Sequence[Sighting], desk: Desk) -> Iterator[list[Sighting]]:
    """The most typical report of a problem leads, and gathers those that report the same."""
    if len(sightings) < SPIKE_TICKETS:
        return
    marks = [_marks(each, desk) for each in sightings]
    alike = _most_typical_first(sightings, marks, desk)
    taken: set[int] = set()
    tries: Counter[int] = Counter()

    def joining(member: int, needed: int) -> list[int]:
        """Return the ungrouped reports of the same problem. Ask the judge only if `needed` could join."""
        others = [row for row in alike[member].tolist() if row != member and row not in taken]
        sure = [row for row in others if marks[row] & marks[member]]
        unsure = [row for row in others if not marks[row] & marks[member] and tries[row] < MOST_TRIES]
        if len(sure) + len(unsure) < needed:
            return []
        tries.update(unsure)
        return sure + [row for row in unsure if _same_fault(sightings[member], sightings[row], desk)]

    for leader in alike:
        if leader in taken:
            continue
        rows = [leader, *joining(leader, needed=SPIKE_TICKETS - 1)]
        if len(rows) < SPIKE_TICKETS or not _are_faults([sightings[row] for row in rows], desk):
            continue
        taken.update(rows)
        # A report that is unlike the leader's may still be like another member's.
        for member in rows[1:]:
            latecomers = joining(member, needed=1)
            taken.update(latecomers)
            rows += latecomers
        yield [sightings[row] for row in rows]


def _most_typical_first(
    sightings: Sequence[Sighting], marks: Sequence[set[str]], desk: Desk
) -> dict[int, np.ndarray]:
    """Return each sighting's place in the list, with the places of those that are alike and near in time."""
    rows_with: dict[str, list[int]] = defaultdict(list)
    for row, own in enumerate(marks):
        for mark in own:
            rows_with[mark].append(row)
    faults = desk.embed([each.fault for each in sightings])
    # A ticket with no date is near all others, since NaN is never more than the window.
    times = np.array([each.created.timestamp() if each.created else np.nan for each in sightings])
    alike, support = {}, {}
    for row, cosines in enumerate(faults.cosines(faults)):
        for mark in marks[row]:
            cosines[rows_with[mark]] = 1
        cosines[np.abs(times - times[row]) > WINDOW.total_seconds()] = 0
        alike[row] = np.flatnonzero(cosines >= ALIKE).astype(np.int32)
        support[row] = np.sum(cosines[alike[row]] - ALIKE)
    return dict(sorted(alike.items(), key=lambda item: -support[item[0]]))


def _marks(sighting: Sighting, desk: Desk) -> set[str]:
    """Return its topic, its fix and "outage". Tickets that share one of these need no judge."""
    marks = {desk.topic_of.get(sighting.ticket, ""), sighting.entry, "outage" if sighting.outage else ""}
    return marks - {""}


def _same_fault(one: Sighting, other: Sighting, desk: Desk) -> bool:
    """Ask both ways round, since intake may have summed one of the two up too narrowly."""
    if one.entry and other.entry and one.entry != other.entry:
        return False
    asked = [questions.same_fault(_words(a, desk), b.fault) for a, b in ((one, other), (other, one))]
    return max(desk.judge.ask(asked)) >= SAME_FAULT


def _are_faults(group: Sequence[Sighting], desk: Desk) -> bool:
    """Subtasks and chores also come in look-alike batches. The first few tickets speak for the group."""
    if group[0].outage:
        return True
    asked = [questions.states(_words(each, desk), TicketFact.BUG) for each in group[:SPIKE_TICKETS]]
    return float(np.median(desk.judge.ask(asked))) >= SURE


def _words(sighting: Sighting, desk: Desk) -> str:
    ticket = desk.tickets.get(sighting.ticket) or desk.history.get(sighting.ticket)
    return own_words(ticket) if ticket else sighting.fault


def _spike(group: Sequence[Sighting], desk: Desk) -> Spike:
    ids = {each.ticket for each in group}
    releases = Counter(each.fixed_in for each in group if each.fixed_in)
    # One customer's word is not enough for a headline.
    named_twice = [release for release, customers in releases.most_common() if customers > 1]
    return Spike(
        about=group[0].fault,
        tickets=tuple(ticket for ticket in desk.tickets if ticket in ids),
        earlier=tuple(each.ticket for each in group if each.ticket not in desk.tickets),
        outage=sum(each.outage for each in group) >= len(group) / 2,
        claimed_fixed_in=named_twice[0] if named_twice else "",
    )
