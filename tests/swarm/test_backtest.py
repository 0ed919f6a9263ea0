import datetime as dt

import pytest

from triage_swarm.errors import UserError
from triage_swarm.evidence.tickets import Ticket
from triage_swarm.gate import Record
from triage_swarm.graph.run import Outcome, Run
from triage_swarm.report.backtest import cut_off, score


def day(number):
    return dt.datetime(2026, 1, number, tzinfo=dt.UTC)


def ticket(name, created, title="printer jams", **fields):
    return Ticket(id=name, title=title, created=day(created), **fields)


def entry(name, **fields):
    return Record(id=name, source="CHANGELOG.md", text="Fixed it.", kind="changelog", **fields)


def test_nothing_from_after_the_cutoff_is_left():
    history = [
        ticket("settled", 1, resolution="Fixed", resolved=day(2)),
        ticket("settled later", 3, resolution="Fixed", resolved=day(20), fix_versions=("2.0",)),
        ticket("newer", 11),
    ]
    records = [
        entry("old", date=day(5).date(), shipped=True),
        entry("new", date=day(15).date(), shipped=True),
        entry("unreleased"),
    ]
    cut = cut_off([ticket("tested", 10, queues=("a",), duplicate_of=("settled",))], history, records)
    assert [(t.id, t.resolution, t.fix_versions) for t in cut.history] == [
        ("settled", "Fixed", ()),
        ("settled later", "", ()),
    ]
    assert [record.id for record in cut.records] == ["old"]
    assert (cut.tickets[0].queues, cut.tickets[0].duplicate_of) == ((), ())


def test_an_undated_ticket_cannot_be_placed():
    with pytest.raises(UserError, match="no creation date"):
        cut_off([ticket("tested", 10)], [Ticket(id="x", title="t")], [])


def test_rates_count_only_labelled_tickets():
    history = [ticket("p", 1, queues=("hardware",), priority="Low")]
    tested = [
        ticket("1", 5, queues=("web", "Hardware"), priority="High", duplicate_of=("p",)),
        ticket("2", 6, queues=("web",)),
        ticket("3", 7),
    ]
    same = {"title": "", "topic": "t", "agent": "triage_1", "action": "escalate", "reason": ""}
    outcomes = tuple(Outcome(id=t.id, queue="web", priority="high", **same) for t in tested)
    run = Run(hops={}, outcomes=outcomes, priorities=())
    swarm, neighbours, _ = score(run, cut_off(tested, history, []), {t.id: t for t in tested}).methods
    tallies = [
        [(r.count, r.n) for r in (m.queue, m.priority, m.original_suggested)] for m in (swarm, neighbours)
    ]
    assert tallies == [[(2, 2), (1, 1), (0, 1)], [(1, 2), (0, 1), (1, 1)]]
