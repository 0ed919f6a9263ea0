"""What a folder keeps from one run to the next."""

import datetime as dt

import pytest

from tests.report.made_up_morning import outcome, run_of
from triage_swarm.errors import UserError
from triage_swarm.evidence.sightings import Sighting
from triage_swarm.evidence.tickets import Ticket
from triage_swarm.report.files import write_runs
from triage_swarm.report.memory import read_memory, write_memory

MONDAY = dt.date(2026, 5, 18)


def remember(folder, run_id, *outcomes, line=1):
    run = run_of(outcomes)
    tickets = {each.id: Ticket(id=each.id, title=each.title, line=line) for each in outcomes}
    memory = read_memory(folder).after(run, run_id, tickets, MONDAY)
    write_memory(memory, folder)
    return [each.since_last_run for each in memory.marked(run).outcomes]


def test_marks_compare_with_the_last_other_run(tmp_path):
    for _ in range(2):
        assert remember(tmp_path, "monday", *map(outcome, (1, 2, 3))) == ["", "", ""]
    tuesday = [outcome(1, reason="Reworded."), outcome(2, "Edited"), outcome(3, urgent="outage"), outcome(4)]
    for _ in range(2):
        assert remember(tmp_path, "tuesday", *tuesday, line=7) == ["unchanged", "changed", "changed", "new"]
    assert remember(tmp_path, "wednesday", *tuesday) == ["unchanged"] * 4


def test_sightings_outlive_their_run_for_a_while_and_count_once(tmp_path):
    created = dt.datetime(2026, 5, 17, tzinfo=dt.UTC)
    remember(tmp_path, "a", outcome(1, fault="It is down.", urgent="outage", created=created), outcome(2))
    remember(tmp_path, "b", outcome(3, fault="It jams.", urgent="security"))
    remember(tmp_path, "c", outcome(3, fault="It sticks."))
    memory = read_memory(tmp_path)
    assert [each.sighting for each in memory.earlier([], MONDAY)] == [
        Sighting(ticket="1", created=created, fault="It is down.", outage=True),
        Sighting(ticket="3", fault="It sticks."),
    ]
    assert [each.sighting.ticket for each in memory.earlier(["1"], MONDAY)] == ["3"]
    assert memory.earlier([], MONDAY + dt.timedelta(days=15)) == []


@pytest.mark.parametrize(
    ("stored", "advice"),
    [
        (b'{"format": 2}', "upgrade"),
        (b"[]", "delete"),
        (b"\xff", "delete"),
        (b'{"format": 1, "latest": 3}', "delete"),
    ],
)
def test_a_memory_that_cannot_be_read_is_named(tmp_path, stored, advice):
    (tmp_path / "mornings.json").write_bytes(stored)
    with pytest.raises(UserError, match=f"mornings.json.*{advice}"):
        read_memory(tmp_path)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def test_earlier_and_edited_results_are_kept_and_a_repeat_adds_no_copy(tmp_path):
    monday, tuesday = ([run_of([outcome(day)])] for day in ("MON-1", "TUE-1"))
    assert write_runs(monday, tmp_path) is write_runs(monday, tmp_path) is None
    before = contents(tmp_path)
    assert contents(write_runs(tuesday, tmp_path)) == before
    assert "TUE-1" in (tmp_path / "digest.md").read_text()

    (tmp_path / "triage.csv").write_bytes(b"id;owner\n1;Ren\xe9e\n")
    before = contents(tmp_path)
    assert contents(write_runs(tuesday, tmp_path)) == before
    assert write_runs(tuesday, tmp_path) is None
    assert len(list((tmp_path / "earlier").iterdir())) == 2
