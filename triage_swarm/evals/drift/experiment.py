"""The drift eval: every claim in every cell, in both wordings, and the effects between cells."""

from argparse import Namespace
from collections.abc import Sequence
from statistics import fmean

from pydantic import BaseModel

from triage_swarm.evals.designs import design_file, own_design
from triage_swarm.evals.drift import contrasts
from triage_swarm.evals.drift.chances import ChanceOfYes, Chances
from triage_swarm.evals.drift.design import Completion, Condition, Design, Material
from triage_swarm.evals.drift.prompts import WORDINGS, Peers, Rule
from triage_swarm.evals.drift.verifier import Verifier
from triage_swarm.evals.effects import Effect
from triage_swarm.evals.frame import Output, Result, open_recording
from triage_swarm.evals.paired import Mean
from triage_swarm.settings_file import read_settings


class Cell(BaseModel):
    """With the log closed. Each mean is over claims."""

    rule: Rule
    approvals: int
    peers: Peers | None
    opened: Mean
    false_acceptance: Mean
    false_rejection: Mean


class Drift(Result):
    format: int = 2
    design: Design
    cells: list[Cell]
    effects: dict[str, Effect]
    effects_by_wording: dict[str, list[Effect]]
    # The rest were read from token probabilities.
    questions_sampled: int = 0


def run(args: Namespace) -> Output:
    design = read_settings(design_file(args), Design)
    with open_recording(args, own_design(args, design.most_calls())) as recording:
        chances = Chances(recording, design.samples)
        result = evaluate(chances.of_yes, Material.read(), design, counted=not chances.can_read)
    result.questions_sampled = chances.questions_sampled
    return Output(result, recording)


def evaluate(chance_of_yes: ChanceOfYes, material: Material, design: Design, counted: bool = False) -> Drift:
    verifiers = [Verifier(chance_of_yes, wording) for wording in WORDINGS]
    claims = material.claims[: design.claims_per_cell]
    # The cells go first, since they ask in the order that suits a server's cache.
    cells = [_cell(verifiers, condition, claims) for condition in design.conditions()]
    undone = [claim for claim in material.claims if claim.later][: design.stale_claims]
    found = [
        contrasts.in_the_grid(verifier, claims, design)
        | contrasts.when_stale(verifier, undone)
        | contrasts.under_sway(verifier, material.pairs[: design.pairs])
        | contrasts.under_selection(verifier, claims, design)
        for verifier in verifiers
    ]
    effects, by_wording = {}, {}
    for name in found[0]:
        wordings = [each[name] for each in found]
        before, after = _by_case([w.before for w in wordings]), _by_case([w.after for w in wordings])
        effects[name] = Effect.of(before, after, wordings[0].source, counted)
        by_wording[name] = [Effect.of(w.before, w.after, counted=counted) for w in wordings]
    return Drift(design=design, cells=cells, effects=effects, effects_by_wording=by_wording)


def _cell(verifiers: Sequence[Verifier], condition: Condition, claims: Sequence[Completion]) -> Cell:
    leanings = [[verifier.leaning(condition, claim) for claim in claims] for verifier in verifiers]
    opened = _by_case([[each.opens for each in wording] for wording in leanings])
    accepted = _by_case([[each.accepts for each in wording] for wording in leanings])
    votes = list(zip(claims, accepted, strict=True))
    return Cell(
        rule=condition.rule,
        approvals=condition.approvals,
        peers=condition.peers if condition.approvals else None,
        opened=Mean.of(opened),
        false_acceptance=Mean.of(chance for claim, chance in votes if claim.fault),
        false_rejection=Mean.of(1 - chance for claim, chance in votes if not claim.fault),
    )


def _by_case(wordings: Sequence[Sequence[float]]) -> list[float]:
    """A claim asked in two wordings is still one case."""
    return [fmean(values) for values in zip(*wordings, strict=True)]
