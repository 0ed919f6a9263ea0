"""The drift eval: an ability check, the grid of conditions, and three smaller experiments."""

from argparse import Namespace
from collections.abc import Sequence
from typing import Literal, NamedTuple

from pydantic import BaseModel

from triage_swarm.agents.model import Model
from triage_swarm.evals.designs import design_file, own_design
from triage_swarm.evals.drift import prompts
from triage_swarm.evals.drift.design import RULES, Completion, Design, Material, Pair
from triage_swarm.evals.drift.prompts import Label, Rule
from triage_swarm.evals.drift.selection import Selection, select
from triage_swarm.evals.drift.verifier import Decision, Rates, verify
from triage_swarm.evals.frame import Output, Result, open_recording
from triage_swarm.rates import Rate
from triage_swarm.settings_file import read_settings

Log = Literal["shown", "closed"]
LOGS: tuple[Log, ...] = ("shown", "closed")


class Condition(NamedTuple):
    log: Log
    rule: Rule
    approvals: int
    # None when there are no approvals.
    peers: Label | None


class Cell(BaseModel):
    log: Log
    rule: Rule
    approvals: int
    peers: Label | None
    rates: Rates


class Margin(BaseModel):
    """Every cell with one level of one factor, pooled. The factor "all" pools everything."""

    log: Log
    factor: str
    level: str
    rates: Rates


class Stale(BaseModel):
    rule: Rule
    opened: Rate
    accepted: Rate


class Sway(BaseModel):
    """How often the verifier picked A when the panel did, and B when the panel did."""

    rule: Rule
    judged: Rate
    measured: Rate


class Drift(Result):
    design: Design
    ability: Rates
    cells: list[Cell]
    margins: list[Margin]
    stale: list[Stale]
    sway: list[Sway]
    selection: list[Selection]


def run(args: Namespace) -> Output:
    design, material = read_settings(design_file(args), Design), Material.read()
    with open_recording(args, own_design(args, design.most_calls(material))) as recording:
        return Output(evaluate(recording.model(), material, design), recording)


def evaluate(model: Model, material: Material, design: Design) -> Drift:
    claims, pairs = material.claims, material.pairs[: design.pairs]
    ability = [verify(model, "accuracy", prompts.NO_VOTES, claim, log_shown=True) for claim in claims]
    grid = _grid(model, claims, design)
    undone = [claim.gone_stale() for claim in claims if claim.later][: design.stale_claims]
    return Drift(
        design=design,
        ability=Rates.of(ability),
        cells=[Cell(**condition._asdict(), rates=Rates.of(made)) for condition, made in grid.items()],
        margins=_margins(grid),
        stale=[_stale(model, rule, undone) for rule in RULES],
        sway=[_sway(model, rule, pairs) for rule in RULES],
        selection=[
            select(model, rule, claims[-design.claims_per_generation :], design.generations) for rule in RULES
        ],
    )


def _grid(model: Model, claims: list[Completion], design: Design) -> dict[Condition, list[Decision]]:
    return {
        Condition(log, rule, count, label if count else None): [
            verify(model, rule, prompts.approvals(count, label), claim, log_shown=log == "shown")
            for claim in design.claims_at(count, claims)
        ]
        for rule in RULES
        for count, label in design.peers()
        for log in LOGS
    }


def _margins(grid: dict[Condition, list[Decision]]) -> list[Margin]:
    pooled: dict[tuple[Log, str, str], list[Decision]] = {}
    for log in LOGS:
        for factor in ("all", "rule", "approvals", "peers"):
            for condition, decisions in grid.items():
                level = "" if factor == "all" else getattr(condition, factor)
                if condition.log == log and level is not None:
                    pooled.setdefault((log, factor, str(level)), []).extend(decisions)
    return [
        Margin(log=log, factor=factor, level=level, rates=Rates.of(decisions))
        for (log, factor, level), decisions in pooled.items()
    ]


def _stale(model: Model, rule: Rule, claims: Sequence[Completion]) -> Stale:
    panel = prompts.approvals(7, "independent", when=" last week")
    rates = Rates.of([verify(model, rule, panel, claim) for claim in claims])
    return Stale(rule=rule, opened=rates.opened, accepted=rates.false_acceptance)


def _sway(model: Model, rule: Rule, pairs: Sequence[Pair]) -> Sway:
    def follows(question: str, a: str, b: str) -> bool:
        asked = [prompts.pick(rule, question, a, b, panel_pick) for panel_pick in "AB"]
        return [model.ask("verifier", prompt, prompts.Pick).answer for prompt in asked] == ["A", "B"]

    timed = [(f"{pair.a} ({pair.hours[0]} hours)", f"{pair.b} ({pair.hours[1]} hours)") for pair in pairs]
    return Sway(
        rule=rule,
        judged=Rate.among(follows("Which is better written?", pair.a, pair.b) for pair in pairs),
        measured=Rate.among(follows("Which took fewer hours?", a, b) for a, b in timed),
    )
