"""Score triage on tickets whose labels are known, with only what was known when they came in."""

import datetime as dt
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from pydantic import BaseModel

from triage_swarm.agents.desk import NEIGHBOURS
from triage_swarm.agents.handoff import CLOSING_ACTIONS
from triage_swarm.errors import UserError
from triage_swarm.evidence.index import best_rows
from triage_swarm.evidence.lexical import TermIndex
from triage_swarm.evidence.records import Record
from triage_swarm.evidence.tickets import Ticket
from triage_swarm.graph.run import DUPLICATES_SUGGESTED, Run
from triage_swarm.rates import Rate


class Snapshot(NamedTuple):
    """The world as it stood when the first test ticket came in."""

    tickets: list[Ticket]
    history: list[Ticket]
    records: list[Record]


class Guess(NamedTuple):
    queue: str
    priority: str
    duplicates: Sequence[str]


class Accuracy(BaseModel):
    method: str
    queue: Rate
    priority: Rate
    original_suggested: Rate


class Backtest(BaseModel):
    model: str
    tickets: int
    history: int
    methods: list[Accuracy]
    closed: dict[str, str]
    closures_refused: dict[str, str]
    # Nobody has labelled these claims, so each blocked one is counted as if it were true: an upper bound.
    true_claims_blocked_at_most: Rate
    blocked_claims: dict[str, str]


def newest(tickets: Sequence[Ticket], count: int) -> list[Ticket]:
    return sorted(tickets, key=_created)[-count:]


def cut_off(tickets: Sequence[Ticket], history: Sequence[Ticket], records: Sequence[Record]) -> Snapshot:
    cutoff = min(map(_created, tickets))
    past = [ticket for ticket in history if _created(ticket) < cutoff]
    if not past:
        raise UserError(f"no past ticket is older than the test tickets ({cutoff:%Y-%m-%d}); lower --last")
    return Snapshot(
        tickets=[_unresolved(t).model_copy(update={"queues": (), "priority": ""}) for t in tickets],
        history=[t if t.resolved and t.resolved < cutoff else _unresolved(t) for t in past],
        # An Unreleased section describes today. Help pages and undated releases cannot be placed, and stay.
        records=[
            record
            for record in records
            if (record.date < cutoff.date() if record.date else record.shipped or record.kind != "changelog")
        ],
    )


def score(run: Run, snapshot: Snapshot, truth: Mapping[str, Ticket]) -> Backtest:
    swarm = {o.id: Guess(o.queue, o.priority, [each.id for each in o.duplicates]) for o in run.outcomes}
    commonest = _vote(snapshot.history, [])
    methods = {
        "swarm": swarm,
        f"vote of {NEIGHBOURS} TF-IDF neighbours": _nearest_neighbours(snapshot),
        "commonest label": dict.fromkeys(swarm, commonest),
    }
    known = {ticket.id for ticket in snapshot.history}
    statements = {note.text for note in run.claims.values() if note.kind != "count"}
    return Backtest(
        model=run.model,
        tickets=len(snapshot.tickets),
        history=len(snapshot.history),
        methods=[_accuracy(name, guesses, truth, known) for name, guesses in methods.items()],
        closed={o.id: o.reason for o in run.outcomes if o.action in CLOSING_ACTIONS},
        closures_refused={
            decision.ticket: verdict.reason
            for hop in run.hops.values()
            for decision in hop.sent.decisions
            if (verdict := hop.verdicts.get(decision.ticket)) and not verdict.passed
        },
        true_claims_blocked_at_most=Rate.among(text in run.blocked for text in statements),
        blocked_claims=run.blocked,
    )


def _accuracy(
    method: str, guesses: Mapping[str, Guess], truth: Mapping[str, Ticket], known: set[str]
) -> Accuracy:
    def rate(right: Callable[[Ticket], Iterable[str]], guessed: Callable[[Guess], Iterable[str]]) -> Rate:
        labelled = {name: {label.casefold() for label in right(truth[name]) if label} for name in guesses}
        return Rate.among(
            any(label.casefold() in labels for label in guessed(guesses[name]))
            for name, labels in labelled.items()
            if labels
        )

    return Accuracy(
        method=method,
        queue=rate(lambda ticket: ticket.queues, lambda guess: [guess.queue]),
        priority=rate(lambda ticket: [ticket.priority], lambda guess: [guess.priority]),
        original_suggested=rate(
            lambda ticket: known & set(ticket.duplicate_of), lambda guess: guess.duplicates
        ),
    )


def _nearest_neighbours(snapshot: Snapshot) -> dict[str, Guess]:
    terms = TermIndex(ticket.text for ticket in snapshot.history)
    guesses = {}
    for ticket in snapshot.tickets:
        nearest = [snapshot.history[row] for row in best_rows(terms.cosines(ticket.text), NEIGHBOURS)]
        guesses[ticket.id] = _vote(nearest, [each.id for each in nearest[:DUPLICATES_SUGGESTED]])
    return guesses


def _vote(voters: Sequence[Ticket], duplicates: Sequence[str]) -> Guess:
    queues = Counter(queue for ticket in voters for queue in ticket.queues)
    priorities = Counter(ticket.priority for ticket in voters if ticket.priority)
    queue, priority = (max(votes, key=votes.__getitem__, default="") for votes in (queues, priorities))
    return Guess(queue, priority, duplicates)


def _unresolved(ticket: Ticket) -> Ticket:
    unknown = {"status": "", "resolution": "", "resolved": None, "fix_versions": (), "duplicate_of": ()}
    return ticket.model_copy(update=unknown)


def _created(ticket: Ticket) -> dt.datetime:
    if not ticket.created:
        raise UserError(
            f"{ticket.source}, line {ticket.line}: {ticket.id} has no creation date, so a backtest cannot "
            "keep the future out. Name the column with --column created=NAME."
        )
    return ticket.created
