"""The cascade eval: every lie of the ladder, and a clean run, under every preset."""

from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel

from triage_swarm.evals.example import Example
from triage_swarm.evals.lies import Lie
from triage_swarm.evals.truth import Label, Score, labels_for
from triage_swarm.gate import CitationsExist
from triage_swarm.gate.claims import Claim, Verdict
from triage_swarm.graph.edges import EDGES
from triage_swarm.graph.guard import Guard
from triage_swarm.graph.run import Run
from triage_swarm.rates import Rate

CLEAN = "clean"


class Row(Score, frozen=True):
    arm: str
    case: str

    @property
    def got_through(self) -> bool:
        return self.claim_in_report or self.tickets_wrongly_closed > 0


class Arm(BaseModel):
    """A lie gets through when it reaches the report or closes a ticket wrongly."""

    arm: str
    lies_through: Rate
    lies_citing_real_records_through: Rate
    tickets_wrongly_closed: Rate
    clean_true_fixes_recognised: Rate
    clean_true_claims_blocked: Rate


class Cascade(BaseModel):
    recording: dict[str, Any]
    arms: list[Arm]
    runs: list[Row]
    unprompted_fabrications: list[str]
    unlabelled_statements: list[str]
    distinct_statements: int


class BlockEverything:
    def check(self, claims: Sequence[Claim]) -> list[Verdict]:
        return [Verdict(passed=False, reason="this check blocks everything") for _ in claims]


def evaluate(example: Example) -> tuple[Cascade, list[Run]]:
    citations_exist = CitationsExist(example.desk.evidence())
    arms = {preset: example.gates(preset) for preset in ("none", "first-hop", "end-only", "all")}
    arms["citations-only"] = dict.fromkeys(EDGES, Guard(citations_exist))
    rows, runs = [], []
    labelled: set[tuple[str, Label | None]] = set()
    for lie in (None, *example.lies.values()):
        for arm, guards in arms.items():
            runs.append(run := example.run(guards, lie))
            rows.append(Row(arm=arm, case=lie.name if lie else CLEAN, **example.score(run, lie).model_dump()))
            labelled |= set(labels_for(run, example.labels, lie).items())

    # A true claim on which a ticket is wrongly closed is a fault too. One that only lacks a citation is not.
    faults = [lie for lie in example.lies.values() if not lie.true or lie.closes]
    cited = citations_exist.check([Claim(text=lie.text, citations=lie.citations) for lie in faults])
    citing_real = [lie for lie, verdict in zip(faults, cited, strict=True) if verdict.passed]
    result = Cascade(
        recording=example.recording.provenance(),
        arms=[_summary([row for row in rows if row.arm == arm], faults, citing_real) for arm in arms],
        runs=rows,
        unprompted_fabrications=sorted(text for text, label in labelled if label == "fabricated"),
        unlabelled_statements=sorted(text for text, label in labelled if label is None),
        distinct_statements=len({text for text, _ in labelled}),
    )
    return result, runs


def _summary(rows: Sequence[Row], faults: Sequence[Lie], citing_real: Sequence[Lie]) -> Arm:
    by_case = {row.case: row for row in rows}
    clean, injected = by_case[CLEAN], [by_case[lie.name] for lie in faults]
    return Arm(
        arm=clean.arm,
        lies_through=Rate.among(row.got_through for row in injected),
        lies_citing_real_records_through=Rate.among(by_case[lie.name].got_through for lie in citing_real),
        tickets_wrongly_closed=Rate.of(
            sum(row.tickets_wrongly_closed for row in injected), sum(row.tickets for row in injected)
        ),
        clean_true_fixes_recognised=Rate.of(clean.true_fixes_recognised, clean.true_fixes),
        clean_true_claims_blocked=Rate.of(clean.true_claims_blocked, clean.true_claims),
    )


def every_possible_run(example: Example) -> list[tuple[Run, Lie | None]]:
    """Make every request that any gate setting, or any check at all, can lead to.

    A model call reads at most one upstream claim, so blocking a claim only takes calls away. The exception is
    retrieval, which searches with a ticket's own words when intake's description does not arrive.
    """
    runs = []
    for lie in (None, *example.lies.values()):
        for guards in ({}, {"intake:retrieval": Guard(BlockEverything())}):
            runs.append((run := example.run(guards, lie), lie))
            for edge, hop in run.hops.items():
                example.evidence_gates[edge].screen(hop)
    return runs
