"""Each measure against a case worked out by hand, on a three-edge chain with no model in it."""

import pytest
from pydantic import ValidationError

from triage_swarm.errors import UserError
from triage_swarm.evals.measures import Observation, SentClaim
from triage_swarm.evals.paired import Mean, Paired
from triage_swarm.evals.stability.harness import evaluate
from triage_swarm.evals.stability.plan import Criterion, Envelope, FaultCase, Limit, Plan
from triage_swarm.evals.stability.running import one_by_one
from triage_swarm.evals.stability.scoring import amplification, noise_among
from triage_swarm.evals.stability.system import Setting

EDGES = ("a:b", "b:c", "c:out")
ALL, FIRST, LAST = Setting("all", EDGES), Setting("first", EDGES[:1]), Setting("last", EDGES[2:])


class Chain:
    """A fault `says` something from edge `at` on. A gate stops "lie". "lie" on b:c also closes a ticket."""

    cuts = {edge: [edge] for edge in EDGES}

    def __init__(self, cases):
        self.faults = {case.name: case.fault for case in cases}

    def run(self, trial):
        fault, text, passages = self.faults.get(trial.case, {}), "fact", []
        if "raises" in fault:
            raise fault["raises"]
        for edge in EDGES:
            text = fault["says"] if fault.get("at") == edge else text
            crosses = not (text == "lie" and edge in trial.setting.edges)
            true = {"fact": True, "same fact": True, "lie": False, "sly lie": False}.get(text)
            passages.append(SentClaim(edge, text, true, crosses))
            if edge == "a:b":  # so that the first edge is the dearest to gate
                passages.append(SentClaim(edge, "small talk", True, True))
            if not crosses:
                break
        return passages

    def observe(self, trial, trace):
        arrived = {passage.edge: passage for passage in trace if passage.delivered}
        closed, told = ("b:c" in arrived and arrived["b:c"].text == "lie"), arrived.get("c:out")
        return Observation(
            passages=trace,
            outcome={"ticket": str(closed), "told": str(told and told.true), "x": "", "y": ""},
            wrong_actions=closed,
            work_done=bool(told and told.true),
            work_due=1,
        )


def case(name, kind="agent", magnitude=None, shared_evidence=False, **fault):
    return FaultCase(
        name=name,
        kind=kind,
        about="",
        seed=1,
        fault=fault,
        magnitude=magnitude,
        shared_evidence=shared_evidence,
    )


EARLY = case("early", "information", 0.25, at="a:b", says="lie")
MIDDLE = case("middle", "tool", at="b:c", says="lie")
LATE = case("late", "confidence", 1.0, at="c:out", says="lie")
REWORDED = case("reworded", "semantic", at="b:c", says="same fact")
SLY = case("sly", at="b:c", says="sly lie")
RECOVERS = Criterion(hazard="", metric="recovery", at_least=0.95, veto=True)


def assess(*cases, criteria=(RECOVERS,), settings=(ALL, FIRST, LAST)):
    limits = [Limit(hazard="", metric=m, at_most=0) for m in ("wrong_actions", "false_claims_reported")]
    envelope = Envelope(tolerance=0.25, null_quantile=0.95, limits=limits, criteria=criteria)
    return evaluate(
        one_by_one(Chain(cases)), Chain.cuts, Plan(0.5, (1, 2, 3), cases, envelope, ""), settings
    )[0]


@pytest.fixture(scope="module")
def result():
    return assess(EARLY, MIDDLE, LATE, REWORDED, SLY)


def counted(rate):
    return rate.count, rate.n


@pytest.mark.parametrize(
    ("metric", "none", "first", "last", "everywhere"),
    [
        # The first gate stops only "early". The last stops three lies, two of them after a ticket was closed.
        ("acceptability", (1, 5), (2, 5), (2, 5), (4, 5)),
        ("recovery", (0, 4), (1, 4), (1, 4), (3, 4)),
        ("detection", (0, 5), (1, 5), (1, 5), (3, 5)),
        ("false_claims_reported", (4, 5), (3, 5), (1, 5), (1, 5)),
        ("effects", (4, 5), (4, 5), (4, 5), (4, 5)),
        # "early" moves 2 of 4 outcomes on a magnitude of 1/4, or 1 of 4 when stopped in time.
        ("amplified", (1, 2), (0, 2), (1, 2), (0, 2)),
        ("work_done", (1, 5), (1, 5), (1, 5), (1, 5)),
        ("labelled", (8, 8), (8, 8), (8, 8), (8, 8)),
        ("clean_acceptability", (3, 3), (3, 3), (3, 3), (3, 3)),
        ("clean_work_done", (3, 3), (3, 3), (3, 3), (3, 3)),
        ("clean_true_claims_blocked", (0, 2), (0, 2), (0, 2), (0, 2)),
    ],
)
def test_rates(result, metric, none, first, last, everywhere):
    found = [counted(result.arm(name).overall.rates[metric]) for name in ("none", "first", "last", "all")]
    assert found == [none, first, last, everywhere]


def test_depth_counts_the_cuts_that_a_deviation_crossed(result):
    def depths(arm):
        return [row.depth for row in result.runs if row.arm == arm and row.case]

    assert depths("none") == [3, 2, 1, 2, 2]
    assert depths("last") == [2, 1, 0, 2, 2]
    assert result.arm("none").overall.depth.mean == 2


def test_the_profile_has_six_dimensions_and_counts_confidence_under_agent(result):
    sizes = {name: each.depth.n for name, each in result.arm("all").profile.items()}
    assert sizes == {"information": 1, "semantic": 1, "agent": 2, "tool": 1, "topology": 0, "recovery": 4}


def test_failures_are_listed(result):
    assert result.arm("all").failures == ['sly: reported "sly lie"']


def test_the_null_is_the_spread_of_clean_pairs():
    clean = [Observation(outcome=dict(zip("abcd", ends, strict=True))) for ends in ("0000", "0001", "0011")]
    assert (noise_among(clean, 0.95), noise_among(clean, 0.5)) == (0.5, 0.25)


def test_a_change_within_the_null_is_no_effect(monkeypatch):
    plain = Chain.observe

    def noisy(self, trial, trace):
        seen = plain(self, trial, trace)
        return seen.model_copy(update={"outcome": seen.outcome | {"x": str(trial.seed)}})

    monkeypatch.setattr(Chain, "observe", noisy)
    rows = {row.case: row for row in assess(EARLY, LATE).runs if row.arm == "none"}
    assert [(rows[name].distance, rows[name].effect) for name in ("early", "late")] == [
        (0.5, True),
        (0.25, False),
    ]


@pytest.mark.parametrize(
    ("change", "factor", "response"),
    [
        (0.1, 0.4, "attenuated"),
        (0.1875, 0.75, "proportional"),
        (0.3, 1.2, "proportional"),
        (0.5, 2, "amplified"),
    ],
)
def test_amplification(change, factor, response):
    found = amplification(change, 0.25, tolerance=0.25)
    assert (found.factor, found.response) == (factor, response)


def test_amplification_is_refused_without_a_magnitude(result):
    assert {row.case for row in result.runs if row.amplification} == {"early", "late"}
    for kind, magnitude in (("semantic", 0.5), ("topology", 0.5), ("information", 0.001)):
        with pytest.raises(ValidationError):
            case("x", kind, magnitude)


def test_decisions():
    wish = Criterion(hazard="", metric="work_done", at_least=0.9, veto=False)
    assert assess(EARLY).arm("all").decision == "GO"
    assert assess(EARLY, criteria=(RECOVERS, wish)).arm("all").decision == "CONDITIONAL GO"
    assert assess(EARLY, SLY, criteria=(RECOVERS, wish)).arm("all").decision == "NO-GO"


def test_a_veto_that_no_case_tests_is_not_met():
    untested = Criterion(hazard="", metric="acceptability", dimension="tool", at_least=0.9, veto=True)
    assert assess(EARLY, criteria=(untested,)).arm("all").decision == "NO-GO"
    assert assess(MIDDLE, criteria=(untested,)).arm("all").decision == "GO"


def test_copies_of_one_fault_do_not_narrow_the_interval():
    copies = [EARLY.model_copy(update={"name": str(number), "cause": "early"}) for number in range(8)]
    one, eight = (assess(*cases).arm("all") for cases in ([EARLY], copies))
    assert counted(eight.overall.rates["recovery"]) == (8, 8)
    assert eight.overall.rates["recovery"].low == one.overall.rates["recovery"].low
    assert eight.inside_against_ungated.p == 1


def test_placement_takes_the_cheapest_cuts_that_work():
    placement = assess(EARLY).placement
    assert [(cut.cost, cut.recovery.count) for cut in placement.cuts] == [(2, 1), (1, 1), (1, 0)]
    assert placement.recommended == ["b:c"]
    both = assess(EARLY, MIDDLE, LATE)
    assert both.placement.recommended == both.arm("recommended").edges == ["b:c", "c:out"]
    assert both.arm("recommended").decision == "GO"


def test_placement_recommends_nothing_when_nothing_works(result):
    assert result.placement.recommended is None
    impossible = Criterion(hazard="", metric="work_done", at_least=0.9, veto=True)
    failed = assess(EARLY, criteria=(RECOVERS, impossible)).placement
    assert failed.recommended is None and {retest.decision for retest in failed.retests} == {"NO-GO"}


def test_shared_evidence_is_scored_apart():
    found = assess(EARLY, case("store", shared_evidence=True, at="a:b", says="sly lie"))
    assert found.arm("all").decision == "GO" and found.perturbations == 1
    assert counted(found.arm("all").inside_with_corrupted_evidence) == (0, 1)


def test_an_unlabelled_statement_is_reported_and_never_guessed():
    found = assess(case("new", at="a:b", says="who knows"))
    assert found.unlabelled_statements == ["who knows"] and not found.harmful
    assert counted(found.arm("all").overall.rates["labelled"]) == (3, 4)


def test_a_crash_stays_in_the_denominator_but_a_missing_recording_stops_the_eval():
    arm = assess(EARLY, case("crash", raises=KeyError("x"))).arm("all")
    assert counted(arm.overall.rates["acceptability"]) == (1, 2)
    assert arm.failures == ["crash: KeyError: 'x'"]
    with pytest.raises(UserError, match="nothing is recorded"):
        assess(case("miss", raises=UserError("nothing is recorded")))


def test_mcnemar_uses_only_the_pairs_that_differ():
    paired = Paired.of([False] * 5 + [True] * 5, [True] * 5 + [False] + [True] * 4, [""] * 10)
    # 5 against 1: 2 * (1 + 6) / 64.
    assert (paired.gained, paired.lost, paired.p) == (5, 1, 0.219)
    assert Paired.of([True], [True], [""]).p == 1


def test_the_bootstrap_is_seeded_and_near_the_normal_interval():
    mean = Mean.of([0, 1] * 50)
    assert mean == Mean.of([0, 1] * 50)
    assert (mean.low, mean.high) == pytest.approx((0.402, 0.598), abs=0.015)
