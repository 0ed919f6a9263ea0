"""The loop of the method: baseline, perturb, measure, assess, place the gates, retest."""

from collections.abc import Mapping, Sequence
from typing import Any

from triage_swarm.evals.paired import Paired
from triage_swarm.evals.stability.placement import place_gates
from triage_swarm.evals.stability.plan import Plan
from triage_swarm.evals.stability.result import Arm, Row, Stability, WonBack
from triage_swarm.evals.stability.running import Finished, Runner
from triage_swarm.evals.stability.scoring import UNGATED, Scorer
from triage_swarm.evals.stability.system import Observation, Setting, Trial
from triage_swarm.rates import Rate


def trials_of(plan: Plan, setting: Setting) -> list[Trial]:
    clean = [Trial(setting, seed) for seed in plan.seeds]
    return [*clean, *(Trial(setting, case.seed, case.name) for case in plan.cases)]


def evaluate(
    runner: Runner,
    cuts: Mapping[str, Sequence[str]],
    plan: Plan,
    settings: Sequence[Setting],
    place: bool = True,
) -> tuple[Stability, list[Any]]:
    """Test each setting beside the ungated graph. Return the result, and a trace for each of its runs."""
    # Keyed without the setting's name: the same gates under two names run once.
    finished: dict[Trial, Finished] = {}
    observed: dict[Trial, Observation] = {}

    def unnamed(trial: Trial) -> Trial:
        return trial._replace(setting=trial.setting._replace(name=""))

    def run(trials: Sequence[Trial]) -> None:
        new = [trial for trial in dict.fromkeys(map(unnamed, trials)) if trial not in finished]
        finished.update(zip(new, runner(new), strict=True))
        observed.update({trial: finished[unnamed(trial)].seen for trial in trials})

    def test(setting: Setting) -> Arm:
        run(trials_of(plan, setting))
        return scorer.arm(setting)

    settings = list(dict.fromkeys([UNGATED, *settings]))
    run([trial for setting in settings for trial in trials_of(plan, setting)])
    scorer = Scorer(plan, cuts, observed)
    placement = place_gates(scorer, run, test) if place else None
    if placement and placement.recommended:
        settings = list(dict.fromkeys([*settings, Setting("recommended", tuple(placement.recommended))]))
    arms = [test(setting) for setting in settings]

    trials = [trial for setting in settings for trial in trials_of(plan, setting)]
    ungated = {row.case: row for row in scorer.perturbed(UNGATED)}
    has_shared_evidence = any(case.shared_evidence for case in plan.cases)
    result = Stability(
        envelope_sha256=plan.envelope_sha256,
        tolerance=plan.envelope.tolerance,
        perturbations=len(ungated),
        harmful=[case.name for case in scorer.harmful],
        harmful_beyond_null=sum(ungated[case.name].effect for case in scorer.harmful),
        arms=arms,
        shared_evidence=[scorer.shared_evidence(setting) for setting in settings if has_shared_evidence],
        placement=placement,
        origins_found=Rate.among(r.origin_found for r in ungated.values() if r.origin_found is not None),
        unlabelled_statements=sorted(
            {p.text for t in trials for p in observed[t].passages if p.true is None}
        ),
        runs=[scorer.row(trial) for trial in trials],
    )
    return result, [finished[unnamed(trial)].trace for trial in trials]


def won_back(result: Stability, without: str, with_second_chance: str) -> WonBack:
    def runs(arm: str) -> list[Row]:
        return [row for row in result.runs if row.arm == arm and not row.shared_evidence]

    before, after = runs(without), runs(with_second_chance)
    return WonBack(
        inside=Paired.of(*([row.inside for row in rows] for rows in (before, after))),
        all_work_done=Paired.of(
            *([row.work_done == row.work_due for row in rows] for rows in (before, after))
        ),
        cases=[
            new.case or f"clean, seed {new.seed}"
            for old, new in zip(before, after, strict=True)
            if new.work_done > old.work_done
        ],
    )
