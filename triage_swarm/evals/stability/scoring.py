"""From observed runs to rates and a decision."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import combinations
from typing import get_args

import numpy as np

from triage_swarm.evals.measures import Observation, share_of, true_claims_blocked, work_done
from triage_swarm.evals.paired import Mean, Paired, means_by_cause
from triage_swarm.evals.stability.plan import Criterion, Dimension, Harm, Metric, Plan
from triage_swarm.evals.stability.result import (
    Amplification,
    AssessedArm,
    AssessedRun,
    Decision,
    JudgedCriterion,
    Measures,
)
from triage_swarm.evals.stability.running import Finished, Runner
from triage_swarm.evals.stability.system import UNGATED, Setting, Trial
from triage_swarm.rates import Rate
from triage_swarm.report.text import counted


def distance(one: Observation, other: Observation) -> float:
    """The share of outcomes in which two runs differ."""
    things = one.outcome.keys() | other.outcome.keys()
    differing = sum(one.outcome.get(thing) != other.outcome.get(thing) for thing in things)
    return differing / max(len(things), 1)


def noise_among(clean: Sequence[Observation], quantile: float) -> float:
    distances = [distance(*pair) for pair in combinations(clean, 2)]
    return float(np.quantile(distances, quantile, method="higher"))


def amplification(change: float, magnitude: float, tolerance: float) -> Amplification:
    factor = round(change / magnitude, 3)
    if abs(factor - 1) <= tolerance:
        return Amplification(magnitude=magnitude, factor=factor, response="proportional")
    return Amplification(
        magnitude=magnitude, factor=factor, response="amplified" if factor > 1 else "attenuated"
    )


def alarms(seen: Observation) -> set[str]:
    return {claim.text for claim in seen.passages if not claim.delivered} | seen.refused


def depth(seen: Observation, twin: Observation, cuts: Mapping[str, Sequence[str]]) -> int:
    """How many cuts were crossed by a statement that the clean twin did not send there."""
    usual = {(claim.edge, claim.text) for claim in twin.passages}
    crossed = {c.edge for c in seen.passages if c.delivered and (c.edge, c.text) not in usual}
    return sum(not crossed.isdisjoint(edges) for edges in cuts.values())


def judge(criterion: Criterion, rate: Rate) -> JudgedCriterion:
    """A criterion that no case tests has not been met."""
    met = rate.n > 0 and criterion.at_least <= rate.count / rate.n <= criterion.at_most
    return JudgedCriterion(criterion=criterion, rate=rate, met=met)


def decide(judged: Sequence[JudgedCriterion]) -> Decision:
    failed = [each.criterion for each in judged if not each.met]
    if any(criterion.veto for criterion in failed):
        return "NO-GO"
    return "CONDITIONAL GO" if failed else "GO"


class Assessor:
    """Holds runs against the plan's envelope. It has the runner make each distinct trial once."""

    def __init__(self, runner: Runner, cuts: Mapping[str, Sequence[str]], plan: Plan) -> None:
        self.cuts, self.plan, self._runner = cuts, plan, runner
        self._cases = {case.name: case for case in plan.cases}
        self._finished: dict[Trial, Finished] = {}
        self._noise: dict[Setting, float] = {}

    def finish(self, trials: Sequence[Trial]) -> list[Finished]:
        new = [trial for trial in dict.fromkeys(trials) if trial not in self._finished]
        self._finished.update(zip(new, self._runner(new), strict=True))
        return [self._finished[trial] for trial in trials]

    def clean(self, setting: Setting) -> list[Observation]:
        return [each.seen for each in self.finish([Trial(setting, seed) for seed in self.plan.seeds])]

    def cause(self, trial: Trial) -> str:
        return (self._cases[trial.case].cause or trial.case) if trial.case else ""

    @cached_property
    def harmful(self) -> list[Trial]:
        """The ungated trials that break a limit which their clean twin keeps."""
        self.finish(self.plan.trials(UNGATED))
        trials = [Trial(UNGATED, c.seed, c.name) for c in self.plan.cases if not c.shared_evidence]
        return [trial for trial in trials if self.broken(trial) - self.broken(trial.twin)]

    def broken(self, trial: Trial) -> set[Harm]:
        """The limits that a finished run breaks. One that crashed breaks them all."""
        seen = self._finished[trial].seen
        harm = {
            "wrong_actions": seen.wrong_actions,
            "false_claims_reported": len(self._reported(seen, true=False)),
        }
        limits = self.plan.envelope.limits
        return {limit.metric for limit in limits if seen.error or harm[limit.metric] > limit.at_most}

    def noise(self, setting: Setting) -> float:
        if setting not in self._noise:
            self._noise[setting] = noise_among(self.clean(setting), self.plan.envelope.null_quantile)
        return self._noise[setting]

    def assess(self, trial: Trial) -> AssessedRun:
        seen, twin = self._finished[trial].seen, self._finished[trial.twin].seen
        case = self._cases[trial.case] if trial.case else None
        broken, apart = self.broken(trial), distance(seen, twin)
        magnitude = case.magnitude if case else None
        return AssessedRun(
            **dict(seen.model_copy(update={"cause": self.cause(trial)})),
            arm=trial.setting.name,
            case=trial.case,
            kind=case.kind if case else None,
            seed=trial.seed,
            shared_evidence=bool(case and case.shared_evidence),
            inside=not broken,
            broken=sorted(broken),
            false_claims_reported=self._reported(seen, true=False),
            unlabelled=self._reported(seen, true=None),
            distance=round(apart, 3),
            effect=apart > self.noise(trial.setting),
            detected=not broken and bool(alarms(seen) - alarms(twin)),
            depth=depth(seen, twin, self.cuts),
            amplification=amplification(apart, magnitude, self.plan.envelope.tolerance)
            if magnitude
            else None,
        )

    def arm(self, setting: Setting) -> AssessedArm:
        trials = self.plan.trials(setting)
        self.finish(trials)
        runs = [self.assess(trial) for trial in trials]
        clean = [run for run in runs if not run.case]
        faulty = [run for run in runs if run.case and not run.shared_evidence]
        harmful = {trial.case for trial in self.harmful}
        groups = {name: [run for run in faulty if run.kind == name] for name in get_args(Dimension)}
        # The method's profile has no dimension for confidence, which is part of what an agent says.
        groups["agent"] += [run for run in faulty if run.kind == "confidence"]
        groups["recovery"] = [run for run in faulty if run.case in harmful]
        overall = _measures(faulty, clean, harmful)
        profile = {dimension: _measures(group, clean, harmful) for dimension, group in groups.items()}
        criteria = [
            judge(each, (profile[each.dimension] if each.dimension else overall).rates[each.metric])
            for each in self.plan.envelope.criteria
        ]
        inside_ungated = [not self.broken(Trial(UNGATED, run.seed, run.case)) for run in faulty]
        return AssessedArm(
            arm=setting.name,
            edges=list(setting.edges),
            decision=decide(criteria),
            criteria=criteria,
            noise=round(self.noise(setting), 3),
            overall=overall,
            profile=profile,
            inside_against_ungated=Paired.of(
                inside_ungated, [run.inside for run in faulty], [run.cause for run in faulty]
            ),
            inside_with_corrupted_evidence=_inside([run for run in runs if run.shared_evidence]),
            failures=[_failure(run) for run in (*clean, *faulty) if not run.inside],
        )

    def _reported(self, seen: Observation, true: bool | None) -> list[str]:
        """Return the statements in the output that are labelled so. None asks for those with no label."""
        output = list(self.cuts.values())[-1]
        return sorted({c.text for c in seen.passages if c.edge in output and c.delivered and c.true is true})


def _inside(runs: Sequence[AssessedRun]) -> Rate:
    return share_of(runs, lambda run: run.inside)


def _measures(
    runs: Sequence[AssessedRun], clean: Sequence[AssessedRun], harmful: set[str | None]
) -> Measures:
    def is_amplified(run: AssessedRun) -> bool:
        return run.effect and run.amplification is not None and run.amplification.response == "amplified"

    rates: dict[Metric, Rate] = {
        "acceptability": _inside(runs),
        "recovery": _inside([run for run in runs if run.case in harmful]),
        "detection": share_of(runs, lambda run: run.detected),
        "effects": share_of(runs, lambda run: run.effect),
        "amplified": share_of([run for run in runs if run.amplification], is_amplified),
        "false_claims_reported": share_of(runs, lambda run: bool(run.false_claims_reported)),
        "work_done": work_done(runs),
        "labelled": share_of([*clean, *runs], lambda run: not run.unlabelled),
        "clean_acceptability": _inside(clean),
        "clean_work_done": work_done(clean),
        "clean_true_claims_blocked": true_claims_blocked(clean),
    }
    depths = means_by_cause([run.cause for run in runs], [run.depth for run in runs])
    return Measures(rates=rates, depth=Mean.of(depths))


def _failure(run: AssessedRun) -> str:
    harms = [f'reported "{text}"' for text in run.false_claims_reported]
    if run.wrong_actions:
        harms.insert(0, counted(run.wrong_actions, "wrong action"))
    name = run.case or f"clean, seed {run.seed}"
    return f"{name}: {run.error or '; '.join(harms)}"
