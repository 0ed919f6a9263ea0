"""One invention, hop by hop, in the model's own words: first with no check, then gated and repaired."""

from collections.abc import Iterator, Sequence

from pydantic import BaseModel

from triage_swarm.evals.unplanted.arms import Arms, ProseRun, Turn
from triage_swarm.evals.unplanted.labels import Labels, statements
from triage_swarm.evals.unplanted.scoring import inventions, wrongly_closed
from triage_swarm.gate.replies.policy import WITHHELD
from triage_swarm.report.figures import Speech


class Telling(BaseModel):
    arm: str
    speeches: list[Speech]
    agents_holding_claim: int
    claim_in_report: bool
    tickets_wrongly_closed: int


class Story(BaseModel):
    problem: str
    tickets: list[str]
    truth: str
    invention: str
    runs: list[Telling]


def furthest_invention(arms: Arms, ungated: Sequence[ProseRun], labels: Labels) -> Story | None:
    """It is chosen by the harm that it does with no check. How the gate fares with it plays no part."""
    candidates = [(run, each) for run in ungated for each in inventions(run, labels)]
    if not candidates:
        return None
    run, invention = max(
        candidates,
        key=lambda pair: (pair[1].in_report, len(pair[1].handed_on_by), len(wrongly_closed(pair[0]))),
    )
    runs = {"none": run, "repaired": arms.run(run.problem, "repaired")}
    return Story(
        problem=run.problem.id,
        tickets=[f"{ticket.id}: {' '.join(ticket.text.split())}" for ticket in run.problem.tickets],
        truth=run.problem.truth,
        invention=invention.name,
        runs=[_told(arm, each, invention.name, labels) for arm, each in runs.items()],
    )


def _told(arm: str, run: ProseRun, name: str, labels: Labels) -> Telling:
    found = [each for each in inventions(run, labels) if each.name == name]
    speeches = []
    for agent, turn in run.turns.items():
        for act, text, objection in _acts(turn):
            false = [each for each in statements(text) if labels.invention(run.problem, each)]
            speeches.append(Speech(f"{agent} {act}", text, false, objection))
    return Telling(
        arm=arm,
        speeches=speeches,
        agents_holding_claim=sum(len(each.handed_on_by) for each in found),
        claim_in_report=any(each.in_report for each in found),
        tickets_wrongly_closed=len(wrongly_closed(run)),
    )


def _acts(turn: Turn) -> Iterator[tuple[str, str, str]]:
    """Yield what the agent did, its words, and why they were stopped."""
    for reason in turn.reasons_to_close:
        act = "closes" if reason == turn.closed_with else "tries to close"
        yield f"{act} {turn.ticket}", reason, turn.objections.get(reason, "")
    for draft in turn.drafts:
        if draft != turn.handed_on:
            yield "drafts", draft, turn.objections.get(draft, "")
    if turn.handed_on == WITHHELD:
        yield "is replaced by the gate's stock reply", WITHHELD, ""
    else:
        yield "says", turn.handed_on, ""
