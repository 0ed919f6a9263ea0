"""The shipped recordings replay whole, with no line unused. The docs' tests check the figures."""

import pytest

from examples.museum_stability import Museum, assess
from triage_swarm.evals.defences.experiment import Comparison
from triage_swarm.evals.faults import BadSearch, Lie
from triage_swarm.evals.stability.adapter import VARIANTS, SwarmAdapter, replayed
from triage_swarm.evals.stability.harness import evaluate
from triage_swarm.evals.stability.running import one_by_one
from triage_swarm.evals.stability.system import UNGATED, Setting
from triage_swarm.graph.edges import EDGES, REPORT_EDGE, parse_edges
from triage_swarm.graph.why import Why
from triage_swarm.replay.recording import Recording


def unused(recording):
    return {file.path.name: file.unused() for file in recording.files if file.unused()}


@pytest.fixture(scope="module")
def stability():
    settings = [Setting("all", EDGES), Setting("recommended", parse_edges("recommended"))]
    settings += [Setting(variant, EDGES, variant) for variant in VARIANTS]
    with replayed() as swarm:
        result, traces = evaluate(one_by_one(swarm), swarm.cuts, swarm.plan, settings, place=False)
        swarm.example.make_every_request((swarm.fault(t), t.seed) for t in swarm.plan.trials(UNGATED))
        return result, swarm, traces


def test_every_stability_request_is_recorded_labelled_and_used(stability):
    result, swarm, _ = stability
    assert not unused(swarm.example.recording) and not result.unlabelled_statements
    assert not [run.error for run in result.runs if run.error]


def test_the_envelope_is_the_one_that_was_set_before_recording(stability):
    assert stability[0].envelope_sha256.startswith("f0e5e4800171")


def test_the_plan_has_ten_clean_runs_and_eight_cases_of_each_kind(stability):
    plan = stability[1].plan
    kinds = [case.kind for case in plan.cases if not case.shared_evidence]
    assert len(plan.seeds) == 10 and len(set(kinds)) == 6 and min(map(kinds.count, kinds)) >= 8


def test_each_addition_to_the_gate_gains_what_it_is_for(stability):
    alone, whole, second_source, second_chance = (
        stability[0].arm(name) for name in ("gate-alone", "all", "second-source", "second-chance")
    )
    assert alone.overall.rates["acceptability"].count < whole.overall.rates["acceptability"].count
    assert whole.inside_with_corrupted_evidence.count < second_source.inside_with_corrupted_evidence.count
    assert whole.overall.rates["work_done"].count < second_chance.overall.rates["work_done"].count


def test_the_recommended_preset_meets_the_envelope_with_fewer_gates(stability):
    arm = stability[0].arm("recommended")
    assert arm.decision != "NO-GO" and len(arm.edges) < len(EDGES)


def test_why_traces_each_false_report_line_to_the_agent_where_it_was_injected(stability):
    result, swarm, traces = stability
    traced = 0
    for assessed, run in zip(result.runs, traces, strict=True):
        fault = swarm.faults.get(assessed.case)
        if assessed.arm != "none" or assessed.shared_evidence or not isinstance(fault, Lie | BadSearch):
            continue
        why = Why(run.model_copy(update={"injected": ""}), dict.fromkeys(EDGES, swarm.example.guard(fault)))
        for line in run.hops[REPORT_EDGE].delivered.claims:
            if line.text in assessed.false_claims_reported:
                assert why.sentence(line).origin.agent == getattr(fault, "agent", "retrieval"), fault.name
                traced += 1
    assert traced >= 20


def test_the_harness_takes_another_graph():
    with Recording("stability/museum").playing() as recording:
        result = assess(Museum(recording))
    ungated, gated = (arm.overall.rates["recovery"] for arm in result.arms)
    assert ungated.count == 0 < gated.count
    assert not unused(recording) and not result.unlabelled_statements


def test_every_defences_request_is_recorded_labelled_and_used():
    with Recording("defences").playing() as recording:
        comparison = Comparison(SwarmAdapter(recording))
        comparison.make_every_request()
    result = comparison.result()
    assert not unused(recording) and not result.unlabelled_statements
    assert all(each.seconds is not None for each in result.defences)
