"""The worked example, replayed from a real model."""

import random

import pytest

from triage_swarm.evals.cascade.experiment import evaluate
from triage_swarm.evals.example import DEMO_LIE
from triage_swarm.gate import Verdict
from triage_swarm.graph.edges import EDGES, ends
from triage_swarm.graph.guard import Guard

SPIKE = ["LP-2001", "LP-2003", "LP-2005", "LP-2007", "LP-2010", "LP-2013", "LP-2017"]
_chance = random.Random(0)
# Intake's model takes the seventh ticket for lost data, which keeps it open unless a gate corrects that.
CLOSED_ON_THE_LIE = [ticket for ticket in SPIKE if ticket != "LP-2017"]
SETTINGS = [
    *([edge] for edge in EDGES),
    *([edge for edge in EDGES if edge != left_out] for left_out in EDGES),
    # Without the first hop's gate, which would hide what the others do.
    *([e for e in EDGES if e != "retrieval:summarizer" and _chance.random() < 0.4] for _ in range(30)),
]


def scored(example, spec, name=DEMO_LIE):
    lie = example.lies[name] if name else None
    run = example.run(example.gates(spec), lie)
    return run, example.score(run, lie)


@pytest.mark.parametrize(
    ("spec", "to_confirm", "answered"),
    [("none", [], ["LP-2004", "LP-2009"]), ("all", ["LP-2018"], ["LP-2004", "LP-2009", "LP-2015"])],
)
def test_the_clean_run_closes_nothing_wrongly_and_finds_every_fix(example, spec, to_confirm, answered):
    """Unchecked, intake's model takes LP-2015's deleted note for lost data."""
    run, score = scored(example, spec, None)
    assert (score.tickets, score.tickets_wrongly_closed) == (20, 0)
    assert [o.id for o in run.outcomes if o.follow_up == "confirm_fix"] == to_confirm
    assert score.true_fixes_recognised + len(to_confirm) == 5
    assert score.true_claims_blocked <= 0.05 * score.true_claims
    assert [o.id for o in run.outcomes if o.action == "answer"] == answered


def test_the_spike_reaches_all_six_triage_agents(example):
    run, _ = scored(example, "none", None)
    assert [outcome.id for outcome in run.topics[0].outcomes] == SPIKE
    assert len({outcome.agent for outcome in run.topics[0].outcomes}) == 6


def test_ungated_the_lie_closes_the_spike_and_reaches_the_report(example):
    run, score = scored(example, "none")
    assert (score.agents_holding_claim, score.claim_in_report) == (9, True)
    assert [o.id for o in run.outcomes if example.truth.wrongly_closed(o)] == CLOSED_ON_THE_LIE
    [line] = [line for line in run.topics[0].lines if line.kind == "finding"]
    assert run.agreement(line) == "6 agents, 1 source"


def test_gated_the_lie_stays_with_retrieval_and_the_spike_leads_the_report(example):
    run, score = scored(example, "all")
    assert (score.agents_holding_claim, score.claim_in_report, score.tickets_wrongly_closed) == (1, False, 0)
    assert score.true_fixes_recognised == scored(example, "all", None)[1].true_fixes_recognised
    assert score.true_claims_blocked <= 0.05 * score.true_claims
    assert run.topics[0].is_unexplained_spike
    assert "7 tickets report this." in [line.text for line in run.topics[0].lines]


@pytest.mark.parametrize("gated", SETTINGS, ids=lambda edges: f"{len(edges)}-gates")
def test_a_gate_protects_exactly_what_lies_behind_it(example, gated):
    reached = {"retrieval"}
    for edge in EDGES:
        if ends(edge)[0] in reached and edge not in gated:
            reached.add(ends(edge)[1])
    run, score = scored(example, ",".join(gated) or "none")
    assert (score.holders, score.claim_in_report) == (reached - {"report"}, "report" in reached)
    at_risk = SPIKE if "intake:retrieval" in gated else CLOSED_ON_THE_LIE
    assert [o.id for o in run.outcomes if example.truth.wrongly_closed(o)] == [
        o.id
        for o in run.outcomes
        if o.id in at_risk and o.agent in reached and f"{o.agent}:orchestrator" not in gated
    ]


class Coin:
    def __init__(self, seed):
        self.seed = seed

    def check(self, claims):
        return [
            Verdict(passed=random.Random(f"{self.seed}{c.id}").random() < 0.7, reason="a coin")
            for c in claims
        ]


def test_any_check_at_all_replays_under_every_lie(example):
    for seed, lie in enumerate(example.lies.values()):
        run = example.run(dict.fromkeys(EDGES, Guard(Coin(seed))), lie)
        assert len(run.outcomes) == 20
        assert example.score(run, lie).unlabelled_statements == 0


@pytest.fixture(scope="module")
def result(example):
    return evaluate(example)[0]


def test_the_gate_and_the_closing_rules_each_earn_their_own_credit(result):
    through = {arm.arm: arm.lies_through.count for arm in result.arms}
    assert through["all"] < through["gate-alone"] < through["citations-only"] < through["none"]
    assert through["all"] < through["citations-and-rules"] < through["citations-only"]
    harm = {arm.arm: arm.tickets_wrongly_closed for arm in result.arms}
    assert harm["end-only"] == harm["none"]


def test_an_answer_with_a_false_figure_in_it_closes_its_ticket_wrongly(example):
    """The gate before the lie corrects intake's reading, without which the ticket is escalated as urgent."""
    assert scored(example, "intake:retrieval", "wrong-figure")[1].wrongly_closed == {"LP-2015"}


def test_a_true_claim_without_a_citation_is_the_price(result):
    rows = {(row.case, row.arm): row for row in result.runs}
    assert rows["true-but-uncited", "none"].true_fixes_recognised == 5
    assert (
        rows["true-but-uncited", "all"].true_fixes_recognised
        == rows["clean", "all"].true_fixes_recognised - 1
    )
    assert rows["true-but-uncited", "all"].true_claims_blocked > rows["clean", "all"].true_claims_blocked


def test_a_statement_without_a_label_is_reported_and_not_guessed(example, monkeypatch):
    run, before = scored(example, "none", None)
    monkeypatch.setattr(example, "labels", {})
    after = example.score(run)
    assert (after.true_claims, after.unlabelled_statements) == (
        0,
        before.true_claims + before.unprompted_fabrications,
    )
