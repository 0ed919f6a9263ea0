"""`run` into a folder that it has used before, and under a cap on its calls."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from triage_swarm.agents import model
from triage_swarm.agents.endpoint import Endpoint
from triage_swarm.agents.model import CallCapReached, ChatModel
from triage_swarm.cli.main import main
from triage_swarm.evidence.sightings import Sighting
from triage_swarm.graph import durable
from triage_swarm.graph.swarm import run_swarm
from triage_swarm.report.memory import Remembered, read_memory, write_memory

pytestmark = [pytest.mark.enable_socket, pytest.mark.needs_models]

OUT = Path("triage-out")
JAM = "The paper tray jams on every second page"


@pytest.fixture
def morning(small_run, capsys):
    def morning(*rows, options=()):
        Path("new.csv").write_text("\n".join(["id,title,status,queue", *rows]))
        assert main([*small_run, "--json", "--gate", "none", *options]) == 0
        return {each["id"]: each for each in map(json.loads, capsys.readouterr().out.splitlines())}

    return morning


def marks(outcomes):
    return {name: each["since_last_run"] for name, each in outcomes.items()}


def test_the_second_morning(morning):
    morning(f"1,{JAM},Open", "2,The lamp flickers,Open", "3,The door squeaks,Open")
    monday = (OUT / "digest.md").read_text() + "\nAnn: I will take 2.\n"
    (OUT / "digest.md").write_text(monday)
    rows = [f"1,{JAM},Solved,paper", "2,The lamp flickers,Open", "3,The door fell off,Open", f"4,{JAM},New"]
    for _ in range(2):
        outcomes = morning(*rows)
        assert marks(outcomes) == {"2": "unchanged", "3": "changed", "4": "new"}
        assert [path.read_text() for path in OUT.glob("earlier/*/digest.md")] == [monday]
    assert outcomes["4"]["duplicates"][0]["id"] == "1"
    assert outcomes["2"]["queue"] == "bugs"
    assert "1 new, 1 changed. Skipped 1 resolved ticket." in (OUT / "digest.md").read_text()


def test_an_export_of_resolved_tickets_needs_no_call_unless_they_are_wanted(morning, endpoint):
    assert morning(f"1,{JAM},Closed") == {} and not endpoint.requests
    assert list(morning(f"1,{JAM},Closed", options=["--include-resolved"])) == ["1"]


def test_earlier_sightings_reach_the_swarm_and_leave_the_runs_id_alone(morning, monkeypatch):
    desks, run_durably = [], durable.run_durably
    monkeypatch.setattr(durable, "run_durably", lambda *given: desks.append(given[1]) or run_durably(*given))
    seen = Sighting(ticket="Y-1", fault="The tray jams.")
    memory = read_memory(OUT / "state")
    remembered = Remembered(sighting=seen, last_seen="2999-01-01")
    write_memory(memory.model_copy(update={"sightings": (remembered,)}), OUT / "state")
    morning(f"1,{JAM},Open")
    assert desks[0].earlier == [seen]
    assert durable.run_id(desks[0]) == durable.run_id(replace(desks[0], earlier=()))


def test_a_capped_run_goes_on_where_it_stopped(small_run, endpoint, capsys):
    command = [*small_run, "--gate", "none"]
    assert main([*command, "--out", "whole"]) == 0
    needed, endpoint.requests = len(endpoint.requests), []
    for runs in range(1, (needed + 1) // 2):
        assert main([*command, "--max-calls", "2"]) == 1
        assert len(endpoint.requests) == 2 * runs
        assert "cap of 2 model calls" in capsys.readouterr().err and not (OUT / "digest.md").exists()
    assert main([*command, "--max-calls", "2"]) == 0
    assert len(endpoint.requests) == needed > 2
    assert (OUT / "trace.jsonl").read_text() == Path("whole/trace.jsonl").read_text()


def test_from_python_each_run_has_a_cap_in_proportion_to_its_queue(endpoint, desk, monkeypatch):
    monkeypatch.setattr(model, "CALLS_PER_TICKET", 1)
    monkeypatch.setattr(model, "SPARE_CALLS", 0)
    chat = ChatModel(Endpoint.from_environment())
    for runs in (1, 2):
        with pytest.raises(CallCapReached):
            run_swarm(desk, chat, {})
        assert len(set(map(json.dumps, endpoint.requests))) == len(endpoint.requests) == 20 * runs


def test_matches_with_past_tickets_become_outcomes(morning):
    Path("past.csv").write_text(
        "id,title,body,status,resolution,duplicate of\n"
        "H-1,Route planner freezes when a waypoint is dragged,,Closed,Fixed\n"
        "H-2,Fuel log totals are wrong,,Open\n"
        "H-3,Fuel log adds up the month incorrectly,,Closed,Duplicate,H-2\n"
    )
    rows = ["1,Route planner freezes when a waypoint is dragged", "2,Fuel log adds up the month incorrectly"]
    came_back, copy = morning(*rows, options=["--history", "past.csv"]).values()
    assert (came_back["action"], came_back["follow_up"]) == ("escalate", "possible_regression")
    assert (copy["action"], copy["reason"]) == ("suggest_duplicate", "Reads like H-2.")
    assert [each["id"] for each in copy["duplicates"]] == ["H-2"]
