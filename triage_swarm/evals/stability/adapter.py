"""The swarm, on six of Larkpad's tickets, in the shape that the harness takes."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from triage_swarm.agents.roster import role_of
from triage_swarm.errors import UserError
from triage_swarm.evals.amplifiers import Amplifiers
from triage_swarm.evals.example import Example
from triage_swarm.evals.faults import FAULTS, Fault, Lie
from triage_swarm.evals.measures import Observation
from triage_swarm.evals.scenario import CLEAN, Scenario
from triage_swarm.evals.stability.plan import FaultCase, Plan
from triage_swarm.evals.stability.remedies import SecondChance, SecondSource
from triage_swarm.evals.stability.system import Trial
from triage_swarm.evals.truth import Labels, Truth, label_of
from triage_swarm.graph.edges import EDGES, ends, parse_edges
from triage_swarm.graph.guard import Guard
from triage_swarm.graph.run import Run
from triage_swarm.replay.recording import Recording
from triage_swarm.settings_file import read_settings
from triage_swarm.shipped_files import shipped

GATE_ALONE, SECOND_SOURCE, SECOND_CHANCE = "gate-alone", "second-source", "second-chance"
VARIANTS = (GATE_ALONE, SECOND_SOURCE, SECOND_CHANCE)


class InboxFile(BaseModel, extra="forbid"):
    format: Literal[1] = 1
    tickets: list[str]
    truth: Truth


class SwarmAdapter:
    """Use it while its recording is playing. `folder` need hold only the files that differ from ours."""

    def __init__(self, recording: Recording, folder: Path | None = None) -> None:
        def file(name: str) -> Path:
            return folder / name if folder and (folder / name).exists() else shipped("evals/stability") / name

        self.plan = Plan.read(file("cases.toml"), file("envelope.toml"))
        self.faults = faults = {case.name: _fault_of(case) for case in self.plan.cases}
        inbox = read_settings(file("inbox.toml"), InboxFile)
        labels = read_settings(file("labels.toml"), Labels).statements
        labels |= {lie.text: label_of(lie) for lie in faults.values() if isinstance(lie, Lie)}
        scenario = Scenario(
            inbox.truth, faults, labels, [CLEAN, *faults], None, inbox.tickets, self.plan.temperature
        )
        self.example = Example(recording, scenario)
        stages = (":".join(map(role_of, ends(edge))) for edge in EDGES)
        self.cuts = {stage: parse_edges(stage) for stage in stages}

    def fault(self, trial: Trial) -> Fault | None:
        return self.faults[trial.case] if trial.case else None

    def guard(self, trial: Trial) -> Guard:
        example, gate = self.example, self.example.guard(self.fault(trial))
        if trial.setting.variant == GATE_ALONE:
            return Guard(gate.check)
        if trial.setting.variant == SECOND_SOURCE:
            check = SecondSource(gate.check, example.desk.history.values(), example.recording.judge)
            return replace(gate, check=check)
        if trial.setting.variant == SECOND_CHANCE:
            model = example.recording.model()
            return SecondChance(
                gate.check, gate.closing_rule, gate.reading_rule, model=model, search=example.desk.search
            )
        return gate

    def run(self, trial: Trial) -> Run:
        guards = dict.fromkeys(trial.setting.edges, self.guard(trial))
        return self.example.run(guards, self.fault(trial), trial.seed)

    def observe(self, trial: Trial, trace: Run) -> Observation:
        seen = self.example.score(trace, self.fault(trial)).observed
        false_statements = {claim.text for claim in seen.passages if claim.true is False}
        return seen.model_copy(update={"amplifiers": Amplifiers.of(trace, false_statements)})


def _fault_of(case: FaultCase) -> Fault:
    if len(case.fault) != 1 or not case.fault.keys() <= FAULTS.keys():
        raise UserError(f"case {case.name}: give exactly one of {', '.join(FAULTS)}")
    [(kind, fields)] = case.fault.items()
    common = case.model_dump(include={"name", "about", "cause", "shared_evidence"}, exclude_defaults=True)
    try:
        return FAULTS[kind].model_validate(fields | common if isinstance(fields, dict) else fields)
    except ValidationError as error:
        first = error.errors()[0]
        raise UserError(
            f"case {case.name}: {'.'.join(map(str, [kind, *first['loc']]))}: {first['msg']}"
        ) from None


@contextmanager
def replayed(
    folder: Path | None = None, cassettes: Path | None = None, live_checks: bool = False
) -> Iterator[SwarmAdapter]:
    with Recording("stability", cassettes, live_checks=live_checks).playing() as recording:
        yield SwarmAdapter(recording, folder)
