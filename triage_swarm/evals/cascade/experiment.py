"""Run each lie under each arm, and count what got through."""

from argparse import Namespace
from collections.abc import Sequence

from pydantic import BaseModel

from triage_swarm.evals import measures
from triage_swarm.evals.arms import split_setting
from triage_swarm.evals.example import Example, own_cassettes
from triage_swarm.evals.frame import Output, Result, open_recording
from triage_swarm.evals.scenario import CLEAN, read_scenario
from triage_swarm.evals.truth import Score
from triage_swarm.gate import CitationsExist, Claim
from triage_swarm.graph.edges import EDGES, parse_edges
from triage_swarm.graph.guard import Guard
from triage_swarm.graph.run import Run
from triage_swarm.rates import Rate
from triage_swarm.report.page import AnswerKey, Scene


class ArmScore(Score, frozen=True):
    arm: str
    case: str
    # False for a lie that was added to the shipped scenario and is not recorded. No rate includes it.
    counted: bool


class ArmSummary(BaseModel):
    arm: str
    lies_through: Rate
    lies_citing_real_records_through: Rate
    tickets_wrongly_closed: Rate
    clean_true_fixes_recognised: Rate
    clean_true_claims_blocked: Rate


class Cascade(Result):
    causes: int
    arms: list[ArmSummary]
    runs: list[ArmScore]
    # How many of the counted runs' questions the stand-in answered, by the recording that lacked them.
    stand_in: dict[str, int]
    unprompted_fabrications: list[str]
    unlabelled_statements: list[str]
    distinct_statements: int


def run(args: Namespace) -> Output:
    scenario = read_scenario(args.scenario)
    args.cassettes = args.cassettes or own_cassettes(args.scenario, args.record)
    with open_recording(args, ["--scenario", str(args.scenario)] if args.scenario else []) as recording:
        example = Example(recording, scenario)
        if args.record:
            example.make_every_request((lie, 0) for lie in (None, *example.lies.values()))
        result, runs = evaluate(example)
    first = next(iter(example.lies.values()))
    shown = [runs[first.name, arm] for arm in ("none", "all")]
    scene = Scene(shown, example.desk.evidence(), AnswerKey(example.truth, example.labels, first))
    return Output(result, recording, list(runs.values()), scene)


def arms_of(example: Example) -> dict[str, dict[str, Guard]]:
    """Four arms put the full gate in different places. Three put a weaker check on every edge."""
    gate, citations = example.guard(), CitationsExist(example.desk.evidence())
    return {preset: example.gates(preset) for preset in ("none", "first-hop", "end-only", "all")} | {
        "gate-alone": dict.fromkeys(EDGES, Guard(gate.check)),
        "citations-and-rules": dict.fromkeys(EDGES, Guard(citations, gate.closing_rule, gate.reading_rule)),
        "citations-only": dict.fromkeys(EDGES, Guard(citations)),
    }


def guards_of(example: Example, spec: str) -> dict[str, Guard]:
    """As `Example.gates`, but the setting may also start with the name of an arm with a weaker check."""
    check, edges = split_setting(spec)
    guard = arms_of(example)[check][EDGES[0]] if check else example.guard()
    return dict.fromkeys(parse_edges(edges), guard)


def evaluate(example: Example) -> tuple[Cascade, dict[tuple[str, str], Run]]:
    """Return the result, and each run by its case and arm."""
    arms, scores, runs = arms_of(example), [], {}
    is_shipped = example.is_recorded(None)
    for lie in (None, *example.lies.values()):
        case, counted = lie.name if lie else CLEAN, example.is_recorded(lie) or not is_shipped
        for arm, guards in arms.items():
            runs[case, arm] = example.run(guards, lie)
            score = example.score(runs[case, arm], lie)
            scores.append(ArmScore(arm=arm, case=case, counted=counted, **dict(score)))

    counted_scores = [score for score in scores if score.counted]
    labels = {(text, label) for score in counted_scores for text, label in score.labels.items()}
    result = Cascade(
        causes=len({score.observed.cause for score in _faults(example, counted_scores)}),
        arms=[_summary(example, [score for score in counted_scores if score.arm == arm]) for arm in arms],
        runs=scores,
        stand_in={} if is_shipped else example.stand_in.calls(),
        unprompted_fabrications=sorted(text for text, label in labels if label == "fabricated"),
        unlabelled_statements=measures.unlabelled(score.observed for score in counted_scores),
        distinct_statements=len({text for text, _ in labels}),
    )
    return result, runs


def _faults(example: Example, scores: Sequence[ArmScore]) -> list[ArmScore]:
    """Leave out an injected claim that is true and closes no ticket: letting it through does no harm."""
    names = [lie.name for lie in example.lies.values() if lie.closes or not lie.true]
    return [score for score in scores if score.case in names]


def _summary(example: Example, scores: Sequence[ArmScore]) -> ArmSummary:
    clean, faults = scores[0], _faults(example, scores)
    citations = CitationsExist(example.desk.evidence())

    def cites_real_records(score: ArmScore) -> bool:
        lie = example.lies[score.case]
        return citations.check([Claim(text=lie.text, citations=lie.citations)])[0].passed

    def through(among: Sequence[ArmScore]) -> Rate:
        harms = [(s.observed.cause, s.claim_in_report or s.tickets_wrongly_closed > 0, 1) for s in among]
        return measures.rate_by_cause(harms)

    return ArmSummary(
        arm=clean.arm,
        lies_through=through(faults),
        lies_citing_real_records_through=through([score for score in faults if cites_real_records(score)]),
        tickets_wrongly_closed=measures.wrong_actions(score.observed for score in faults),
        clean_true_fixes_recognised=Rate.of(clean.true_fixes_recognised, clean.true_fixes),
        clean_true_claims_blocked=measures.true_claims_blocked([clean.observed]),
    )
