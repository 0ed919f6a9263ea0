"""Small inboxes that are easy to get wrong, run with the real local models.

The chat model is scripted to say yes to everything and to notice nothing, so the gates alone must be right.
"""

import csv
from functools import cache
from pathlib import Path

import pytest

from tests.swarm.test_wiring import ScriptedModel
from triage_swarm.agents.desk import open_desk
from triage_swarm.agents.routing import Queues
from triage_swarm.evidence.corpus import read_corpus
from triage_swarm.evidence.embeddings import LocalEmbedder
from triage_swarm.evidence.exports import read_export
from triage_swarm.graph.edges import EDGES
from triage_swarm.graph.gates import evidence_gates
from triage_swarm.graph.swarm import run_swarm
from triage_swarm.report.digest import digest

pytestmark = pytest.mark.needs_models
HERE = Path(__file__).parent
with (HERE / "closing/new.csv").open(newline="") as file:
    EXPECTED = {row["id"]: row["expected"] for row in csv.DictReader(file)}


@cache
def triaged(name):
    path = HERE / name
    records = read_corpus(path.parent / "corpus")
    desk = open_desk(read_export(path).tickets, records, [], Queues(), LocalEmbedder())
    return run_swarm(desk, ScriptedModel(), evidence_gates(desk, EDGES))


def outcomes(name):
    return {outcome.id: outcome for outcome in triaged(name).outcomes}


@pytest.mark.parametrize(("ticket", "expected"), EXPECTED.items())
def test_only_what_is_wholly_settled_is_closed(ticket, expected):
    outcome = outcomes("closing/new.csv")[ticket]
    if expected == "no hard rule":
        assert not outcome.urgent
    else:
        assert outcome.action == expected, outcome.reason
    if expected == "already_fixed":
        assert outcome.release == "3.4.0"
        assert "3.4.0" in outcome.reply


def test_an_id_that_equals_a_pull_requests_number_proves_nothing():
    assert [each.action for each in outcomes("pull-request/new.csv").values()] == ["escalate"] * 2


def test_a_backport_in_other_words_makes_a_possible_regression():
    [outcome] = outcomes("backports/new.csv").values()
    assert (outcome.action, outcome.follow_up, outcome.release) == (
        "escalate",
        "possible_regression",
        "1.9.1",
    )


def test_six_wordings_of_an_outage_are_one_spike_beside_two_urgent_tickets():
    [spike] = triaged("spikes/outage.csv").spikes
    assert spike.outage
    assert spike.tickets == ("O1", "O2", "O3", "O4", "O5", "O6")
    seen = outcomes("spikes/outage.csv")
    assert (seen["O7"].urgent, seen["O8"].urgent) == ("data loss", "security")


def test_a_spike_on_the_release_that_claims_the_fix_is_the_headline():
    run = triaged("spikes/regression-spike.csv")
    [spike] = run.spikes
    assert (len(spike.tickets), spike.claimed_fixed_in) == (5, "2.1.0")
    first_item = next(line for line in digest(run).splitlines() if line.startswith("- "))
    assert "2.1.0 claims to fix this" in first_item
