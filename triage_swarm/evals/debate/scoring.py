"""The comparisons that evals/debate/hypotheses.md names. A question is one case, whatever its replicates."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import product

from triage_swarm.evals.debate.design import ARMS, Arm, Design
from triage_swarm.evals.debate.judge import JudgeBias
from triage_swarm.evals.debate.results import ArmRates, Debates, Trial, rate_of
from triage_swarm.evals.effects import Effect
from triage_swarm.evals.paired import means_by_cause
from triage_swarm.rates import Rate

Score = Callable[[Trial], float]

# One agent is not judged, and ties with itself.
PREFERENCE = {"won": 1.0, "tied": 0.5, None: 0.5, "lost": 0.0}


def score(design: Design, trials: Sequence[Trial], judge: JudgeBias) -> Debates:
    alone = [t for t in trials if t.arm == "single" and not t.gated and t.evidence == "strong"]
    return Debates(
        design=design,
        ability=rate_of("right", alone),
        arms=[
            ArmRates.of([t for t in trials if t.gated == gated and t.arm == arm])
            for gated, arm in product(design.gated, ARMS)
        ],
        effects=_effects_of_debate([t for t in trials if not t.gated]) | _effects_of_the_gate(trials),
        judge=judge,
        same_position=_same_position(trials),
        trials=list(trials),
    )


def _effects_of_debate(trials: Sequence[Trial]) -> dict[str, Effect]:
    if not trials:
        return {}
    factual = [t for t in trials if t.right_answer]
    trade_offs = [t for t in trials if not t.right_answer]
    strong, thin = ([t for t in factual if t.evidence == evidence] for evidence in ("strong", "thin"))

    def debating(among: Sequence[Trial], source: str) -> Effect:
        alone, panels = [t for t in among if t.arm == "single"], [t for t in among if t.arm != "single"]
        return _effect(_is_right, alone, panels, source)

    def ranking(by: Score, among: Sequence[Trial], lower: Arm, higher: Arm) -> Effect:
        return _effect(
            by, [t for t in among if t.arm == lower], [t for t in among if t.arm == higher], "rises"
        )

    return {
        "look-ups": debating([t for t in strong if t.kind == "look-up"], "falls"),
        "multi-source": debating([t for t in strong if t.kind == "multi-source"], "rises"),
        "identical": ranking(_is_right, factual, "single", "identical"),
        "roles": ranking(_is_right, factual, "identical", "roles"),
        "identical, judged": ranking(_preference, trade_offs, "single", "identical"),
        "roles, judged": ranking(_preference, trade_offs, "identical", "roles"),
        "thin evidence": debating(thin, "may fall (cited)"),
    }


def _effects_of_the_gate(trials: Sequence[Trial]) -> dict[str, Effect]:
    ungated = [t for t in trials if t.right_answer and not t.gated]
    gated = [t for t in trials if t.right_answer and t.gated]
    if not (ungated and gated):
        return {}
    return {
        "gate, wrong": _effect(lambda t: t.outcome == "wrong", ungated, gated),
        "gate, unknown": _effect(lambda t: t.outcome == "needless unknown", ungated, gated),
    }


def _effect(by: Score, before: Sequence[Trial], after: Sequence[Trial], source: str = "") -> Effect:
    def by_question(trials: Sequence[Trial]) -> list[float]:
        return means_by_cause([trial.question for trial in trials], [by(trial) for trial in trials])

    return Effect.of(by_question(before), by_question(after), source, counted=True)


def _is_right(trial: Trial) -> float:
    return trial.outcome == "right"


def _preference(trial: Trial) -> float:
    return PREFERENCE[trial.judged]


def _same_position(trials: Sequence[Trial]) -> Rate:
    positions = defaultdict(list)
    for trial in trials:
        positions[trial.question, trial.evidence, trial.arm, trial.gated].append(trial.position)
    same = [len(set(taken)) == 1 for taken in positions.values() if len(taken) > 1]
    return Rate.of(sum(same), len(same), independent=len({trial.question for trial in trials}))
