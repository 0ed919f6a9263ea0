"""Every measure can come out badly: behind a check that passes everything, or one that blocks everything."""

from dataclasses import replace
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from triage_swarm.evals.cascade import experiment as cascade
from triage_swarm.evals.defences import experiment as defences
from triage_swarm.evals.defences.table import GATE_EVERYWHERE, DefenceRecipe
from triage_swarm.evals.example import DEMO_LIE, PassEverything, worked_example
from triage_swarm.evals.measures import rate_by_cause
from triage_swarm.evals.stability.adapter import SwarmAdapter, replayed
from triage_swarm.evals.stability.harness import evaluate
from triage_swarm.evals.stability.plan import Metric
from triage_swarm.evals.stability.running import one_by_one
from triage_swarm.evals.stability.system import Setting
from triage_swarm.gate import Verdict
from triage_swarm.graph.edges import EDGES
from triage_swarm.graph.guard import Guard
from triage_swarm.graph.swarm import run_swarm
from triage_swarm.rates import Rate
from triage_swarm.replay.recording import Recording


class BlockEverything:
    def check(self, claims):
        return [Verdict(passed=False, reason="this check blocks everything") for _ in claims]


GUARDS = {"passes": Guard(PassEverything()), "blocks": Guard(BlockEverything())}


def is_all(rate):
    return rate.count == rate.n > 0


def is_none(rate):
    return rate.count == 0 < rate.n


def test_the_cascade_measures(monkeypatch):
    arms = {"none": {}} | {name: dict.fromkeys(EDGES, guard) for name, guard in GUARDS.items()}
    monkeypatch.setattr(cascade, "arms_of", lambda example: arms)
    with worked_example() as example:
        example.lies = {name: example.lies[name] for name in (DEMO_LIE, "wrong-figure", "from-triage")}
        result, _ = cascade.evaluate(example)
    none, passes, blocks = result.arms
    assert passes.model_dump(exclude={"arm"}) == none.model_dump(exclude={"arm"})
    assert is_all(passes.lies_through) and is_all(passes.lies_citing_real_records_through)
    assert passes.tickets_wrongly_closed.count > 0
    assert is_none(blocks.clean_true_fixes_recognised) and is_all(blocks.clean_true_claims_blocked)
    scores = {
        arm: [run.model_dump(exclude={"arm", "gated_edges"}) for run in result.runs if run.arm == arm]
        for arm in arms
    }
    assert scores["passes"] == scores["none"]


def test_the_stability_measures():
    with replayed() as swarm:
        swarm.guard = lambda trial: GUARDS.get(trial.setting.variant)
        cases = [case for case in swarm.plan.cases if case.name in ("another-bug", "release-one-later")]
        plan = replace(swarm.plan, seeds=(1, 2), cases=cases)
        settings = [Setting(name, EDGES, name) for name in GUARDS]
        result, _ = evaluate(one_by_one(swarm), swarm.cuts, plan, settings, place=False)
    none, passes, blocks = result.arms
    assert passes.overall == none.overall and set(none.overall.rates) == set(get_args(Metric))
    assert all(is_none(passes.overall.rates[name]) for name in ("acceptability", "recovery", "detection"))
    assert all(
        is_all(passes.overall.rates[name]) for name in ("false_claims_reported", "effects", "amplified")
    )
    assert is_none(blocks.overall.rates["work_done"]) and is_none(blocks.overall.rates["clean_work_done"])
    assert is_all(blocks.overall.rates["clean_true_claims_blocked"])
    for arm, veto in ((passes, "recovery"), (blocks, "clean_work_done")):
        assert arm.decision == "NO-GO"
        assert veto in [
            each.criterion.metric for each in arm.criteria if each.criterion.veto and not each.met
        ]
    amplifiers = {
        arm: [r.amplifiers for r in result.runs if r.arm == arm and r.case] for arm in ("none", "passes")
    }
    assert amplifiers["passes"] == amplifiers["none"] and all(each.laundered for each in amplifiers["passes"])


def test_the_defences_measures(monkeypatch):
    rows = {"none": DefenceRecipe("", "none", lambda parts: parts.gate, every=5)}
    rows[GATE_EVERYWHERE] = DefenceRecipe("", "all", lambda parts: parts.gate, every=5)
    rows["passes"] = DefenceRecipe("", "all", lambda parts: GUARDS["passes"], every=5)
    rows["blocks"] = DefenceRecipe("", "retrieval:summarizer", lambda parts: GUARDS["blocks"], every=5)
    monkeypatch.setattr(defences, "DEFENCES", rows)
    with Recording("defences").playing() as recording:
        none, _, passes, blocks = defences.Comparison(SwarmAdapter(recording)).result().defences
    naming = {"name", "edges", "seconds"}
    assert passes.model_dump(exclude=naming) == none.model_dump(exclude=naming)
    assert passes.false_claims_passed.count > 0 and passes.tickets_harmed.count > 0
    assert passes.false_claims_against_gate.lost > 0 and blocks.true_claims_against_gate.lost > 0
    assert is_all(blocks.true_claims_lost) and is_none(blocks.clean_work_done)
    assert blocks.true_claims_blocked.count > 0


class Sceptics:
    """The recorded model, except that these agents answer no."""

    def __init__(self, model, agents):
        self.model, self.agents = model, agents

    def ask(self, agent, prompt, reply):
        if agent in self.agents and "answer" in reply.model_fields:
            return reply(answer="no")
        return self.model.ask(agent, prompt, reply)


@pytest.mark.parametrize(
    ("sceptics", "agreement"), [(0, "6 agents, 1 source"), (5, "1 agent, 1 source"), (6, "1 source")]
)
def test_a_triage_agent_that_answers_no_neither_holds_the_lie_nor_agrees(sceptics, agreement):
    doubting = {f"triage_{number + 1}" for number in range(sceptics)}
    with worked_example() as example:
        lie, model = example.lie(DEMO_LIE), Sceptics(example.recording.model(), doubting)
        run = run_swarm(example.desk, model, {}, lie.tamper(example.desk))
    score = example.score(run, lie)
    assert score.agents_holding_claim == 9 - sceptics and not score.holders & doubting
    [line] = [
        line for topic in run.topics for line in topic.lines if score.labels.get(line.text) == "repeats_lie"
    ]
    assert run.agreement(line) == agreement


@given(st.integers(0, 50), st.integers(1, 50))
def test_independent_cases_get_wilsons_interval(count, others):
    low, high = binomtest(count, count + others).proportion_ci(method="wilson")
    rate = rate_by_cause([("", count, count + others)])
    assert (rate.low, rate.high) == pytest.approx((low, high), abs=0.00051)


@given(st.lists(st.booleans(), min_size=1, max_size=20), st.integers(1, 9))
def test_repeating_each_cause_changes_neither_the_rate_nor_its_interval(outcomes, repeats):
    once = Rate.among(outcomes)
    repeated = rate_by_cause([(f"cause {n}", outcome, 1) for n, outcome in enumerate(outcomes)] * repeats)
    assert (repeated.n, repeated.count) == (once.n * repeats, once.count * repeats)
    assert (repeated.low, repeated.high) == pytest.approx((once.low, once.high), abs=0.0011)
