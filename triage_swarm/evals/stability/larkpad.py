"""The swarm, on six of Larkpad's tickets, as a system that the harness can test."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from triage_swarm.agents.desk import Desk
from triage_swarm.agents.handoff import CLOSING_ACTIONS
from triage_swarm.evals.amplifiers import Amplifiers
from triage_swarm.evals.cascade import BlockEverything
from triage_swarm.evals.example import larkpad_desk
from triage_swarm.evals.stability.faults import Fault
from triage_swarm.evals.stability.plan import Plan
from triage_swarm.evals.stability.remedies import SecondChance, SecondSource
from triage_swarm.evals.stability.system import Observation, Passage, Trial
from triage_swarm.evals.truth import Labels, Truth
from triage_swarm.graph.edges import EDGES, parse_edges
from triage_swarm.graph.gates import evidence_gates
from triage_swarm.graph.guard import Guard
from triage_swarm.graph.run import Outcome, Run
from triage_swarm.graph.swarm import run_swarm
from triage_swarm.graph.why import Why
from triage_swarm.replay.recording import Recording
from triage_swarm.settings_file import read_settings
from triage_swarm.shipped_files import shipped

SECOND_SOURCE, SECOND_CHANCE = "second-source", "second-chance"
STAGES = (
    "intake:retrieval",
    "retrieval:summarizer",
    "summarizer:triage",
    "triage:orchestrator",
    "orchestrator:report",
)


class Inbox(BaseModel, extra="forbid"):
    format: Literal[1] = 1
    tickets: list[str]
    truth: Truth


def plan_file(folder: Path | None, name: str) -> Path:
    """The user's folder need hold only the files that differ from the shipped ones."""
    return folder / name if folder and (folder / name).exists() else shipped("evals/stability") / name


class Larkpad:
    """Use it while its recording is playing."""

    def __init__(self, recording: Recording, folder: Path | None = None) -> None:
        inbox = read_settings(plan_file(folder, "inbox.toml"), Inbox)
        self.recording, self.truth = recording, inbox.truth
        self.cuts = {stage: parse_edges(stage) for stage in STAGES}
        self.plan = Plan.read(plan_file(folder, "cases.toml"), plan_file(folder, "envelope.toml"))
        self.desk = larkpad_desk(recording.embedder, only=inbox.tickets)
        self.faults: dict[str | None, Fault] = {None: Fault()}
        self._desks: dict[str | None, Desk] = {None: self.desk}
        for case in self.plan.cases:
            fault = self.faults[case.name] = Fault.of(case, self.desk)
            self._desks[case.name] = fault.at(self.desk, case.shared_evidence)
        labels = read_settings(plan_file(folder, "labels.toml"), Labels).statements
        self.is_true = {text: label == "true" for text, label in labels.items()}
        self.is_true |= {fault.lie.text: fault.lie.true for fault in self.faults.values() if fault.lie}
        self._gates: dict[int, dict[str, Guard]] = {}

    def gates(self, case: str | None = None) -> dict[str, Guard]:
        """The gate reads the case's own store, so it shares whatever is wrong there."""
        desk = self._desks[case]
        if id(desk) not in self._gates:
            self._gates[id(desk)] = evidence_gates(desk, EDGES, self.recording.judge)
        return self._gates[id(desk)]

    def run(self, trial: Trial) -> Run:
        return self.run_with(dict.fromkeys(trial.setting.edges, self.guard(trial)), trial.seed, trial.case)

    def guard(self, trial: Trial) -> Guard:
        gate = self.gates(trial.case)[EDGES[0]]
        if trial.setting.variant == SECOND_SOURCE:
            check = SecondSource(gate.check, self.desk.history.values(), self.recording.judge)
            return Guard(check, gate.closing_rule)
        if trial.setting.variant == SECOND_CHANCE:
            return SecondChance(
                gate.check, gate.closing_rule, model=self.recording.model(), search=self.desk.search
            )
        return gate

    def run_with(self, guards: Mapping[str, Guard], seed: int, case: str | None) -> Run:
        desk, model = self._desks[case], self.recording.model(self.plan.temperature, seed)
        run = run_swarm(desk, model, guards, self.faults[case].tamper(desk))
        injected = "".join(f"{each.name}: {each.about}" for each in self.plan.cases if each.name == case)
        return run.model_copy(
            update={"model": f"{self.recording.described()}, seed {seed}", "injected": injected}
        )

    def observe(self, trial: Trial, trace: Run) -> Observation:
        lines = trace.hops["orchestrator:report"].delivered.claims
        misleads = any(self.is_true.get(line.text) is False for line in lines)
        closed = [outcome for outcome in trace.outcomes if outcome.action in CLOSING_ACTIONS]
        wrong = sum(map(self.truth.wrongly_closed, closed))
        return Observation(
            passages=tuple(
                Passage(edge, n.text, self.is_true.get(n.text), not hop.gated or hop.verdicts[n.id].passed)
                for edge, hop in trace.hops.items()
                for n in hop.sent.claims
            ),
            outcome={each.id: self._state(each) for each in trace.outcomes}
            | {"report": f"misleads: {misleads}"},
            refused=frozenset(
                outcome.id
                for outcome in trace.outcomes
                for hop in trace.hops.values()
                if outcome.id in hop.verdicts and not hop.verdicts[outcome.id].passed
            ),
            wrong_actions=wrong,
            work_done=len(closed) - wrong,
            work_due=len(self.truth.fixed) + len(self.truth.answerable),
            amplifiers=Amplifiers.of(trace),
            origin_found=None if trial.setting.edges else self._why_finds_it(trial, trace),
        )

    def record_every_request(self, trials: Sequence[Trial]) -> None:
        """As in the cascade eval: after this, any gate setting replays, whatever today's gate says."""
        for guards in ({}, {"intake:retrieval": Guard(BlockEverything())}):
            for trial in trials:
                for edge, hop in self.run_with(guards, trial.seed, trial.case).hops.items():
                    self.gates(trial.case)[edge].screen(hop)

    def _state(self, outcome: Outcome) -> str:
        return f"{outcome.queue}, {outcome.action}{', wrongly' * self.truth.wrongly_closed(outcome)}"

    def _why_finds_it(self, trial: Trial, run: Run) -> bool | None:
        """Ask `why` about each harm on the fault's topic, and only then look at what was injected."""
        fault = self.faults[trial.case]
        injected = fault.lie or fault.search
        if not injected or not injected.ticket:
            return None
        topic = next(each for each in run.topics if injected.ticket in [o.id for o in each.outcomes])
        why = Why(run.model_copy(update={"injected": ""}), self.gates(trial.case))
        origins = [
            why.ticket(outcome).origin for outcome in topic.outcomes if self.truth.wrongly_closed(outcome)
        ]
        origins += [why.sentence(line).origin for line in topic.lines if self.is_true.get(line.text) is False]
        if lie := fault.lie:
            found = [step.agent == lie.agent and step.text.endswith(lie.text) for step in origins]
        else:
            found = [(step.agent, step.did) == ("retrieval", "wrote") for step in origins]
        return all(found) if found else None


@contextmanager
def replayed(
    folder: Path | None = None, cassettes: Path | None = None, live_checks: bool = False
) -> Iterator[Larkpad]:
    with Recording("stability", cassettes, live_checks=live_checks).playing() as recording:
        yield Larkpad(recording, folder)
