"""Run the swarm behind each defence, then follow the same claims through each."""

import time
from collections.abc import Mapping
from functools import cached_property
from typing import Literal, NamedTuple

from pydantic import BaseModel

from triage_swarm.agents.handoff import CLOSING_ACTIONS, Note
from triage_swarm.errors import UserError
from triage_swarm.evals.defences.meter import Meter
from triage_swarm.evals.defences.result import Defence, Defences
from triage_swarm.evals.defences.table import DEFENCES, FIRST_HOP, GATE_EVERYWHERE, Entry, Kit, tune
from triage_swarm.evals.paired import Paired
from triage_swarm.evals.stability.harness import trials_of
from triage_swarm.evals.stability.larkpad import Larkpad
from triage_swarm.evals.stability.scoring import UNGATED
from triage_swarm.evals.stability.system import Trial
from triage_swarm.gate.claims import Citation, Claim
from triage_swarm.gate.nli import NliJudge
from triage_swarm.graph.edges import parse_edges
from triage_swarm.graph.lineage import lineage
from triage_swarm.graph.run import Run
from triage_swarm.rates import Rate
from triage_swarm.replay.lines import RecordedLines
from triage_swarm.settings_file import read_settings
from triage_swarm.shipped_files import shipped


class TuningClaim(BaseModel, extra="forbid"):
    true: bool
    cites: str
    text: str


class Scenario(BaseModel, extra="forbid"):
    format: Literal[1] = 1
    cases: list[str]
    tuning: list[TuningClaim]


Runs = Mapping[Trial, Run]


class Followed(NamedTuple):
    """A distinct claim on the first hop, and the first trial that has it."""

    trial: Trial
    note: Note

    def reported_as(self, runs: Runs) -> list[str]:
        """The report's lines that descend from the claim."""
        run = runs[self.trial]
        lines = run.hops["orchestrator:report"].delivered.claims
        return [line.text for line in lines if self.note.id in [old.id for old in lineage(line, run)]]


def claims_to_follow(undefended: Runs) -> list[Followed]:
    first: dict[tuple[str, tuple[Citation, ...]], Followed] = {}
    for trial, run in undefended.items():
        for note in run.hops[FIRST_HOP].sent.claims:
            if note.kind != "count":
                first.setdefault((note.text, note.citations), Followed(trial, note))
    return list(first.values())


class Comparison:
    """`defences` needs the rows "none" and GATE_EVERYWHERE, against which the others are scored."""

    def __init__(self, swarm: Larkpad, defences: Mapping[str, Entry] = DEFENCES) -> None:
        scenario = read_settings(shipped("evals/defences/scenario.toml"), Scenario)
        if unknown := set(scenario.cases) - swarm.faults.keys():
            raise UserError(f"the stability eval has no case named {min(unknown)}")
        self.swarm, self.defences, self._recording = swarm, defences, swarm.recording
        self.trials = [
            trial for trial in trials_of(swarm.plan, UNGATED) if trial.case in (None, *scenario.cases)
        ]
        self.tuning = {
            Claim(text=c.text, citations=(Citation(source=c.cites),)): c.true for c in scenario.tuning
        }
        self._meters = {name: Meter(self._recording) for name in defences}
        self._seconds = RecordedLines(self._recording.chat.path.with_name("seconds.jsonl"))

    @cached_property
    def thresholds(self) -> dict[str, float]:
        return tune(Kit(self.swarm.desk, self._recording.model, self._recording.judge), self.tuning)

    def run(self) -> dict[str, Runs]:
        runs: dict[str, Runs] = {}
        for name, entry in self.defences.items():
            kit = Kit(self.swarm.desk, self._meters[name].model, self._recording.judge, self.thresholds)
            edges = parse_edges(entry.gate_spec)
            runs[name] = {
                trial: self.swarm.run_with(dict.fromkeys(edges, entry.build(kit)), trial.seed, trial.case)
                for trial in self.trials[:: entry.every]
            }
        return runs

    def record_times(self, runs: Mapping[str, Runs]) -> None:
        """Check every hop again with the real entailment model, and add the chat server's time."""
        judge = NliJudge()
        judge.score([("Loading the model.", "It is not timed.")])
        self._seconds.start_recording({})
        for name, entry in self.defences.items():
            kit, start = (
                Kit(self.swarm.desk, self._recording.model, judge, self.thresholds),
                time.process_time(),
            )
            for run in runs[name].values():
                guard = entry.build(kit)
                for edge in run.gated_edges:
                    guard.screen(run.hops[edge])
            local, server = time.process_time() - start, self._meters[name].server_seconds()
            self._seconds.add(name, {"seconds": None if server is None else round(local + server, 1)})
        self._seconds.prune()

    def score(self, runs: Mapping[str, Runs]) -> Defences:
        said = {note.text for each in runs.values() for run in each.values() for note in run.claims.values()}
        return Defences(
            runs_each=len(self.trials),
            tuning_claims=len(self.tuning),
            thresholds=self.thresholds,
            defences=[self._score(name, runs[name], runs["none"], runs[GATE_EVERYWHERE]) for name in runs],
            unlabelled_statements=sorted(said - self.swarm.is_true.keys()),
        )

    def _score(self, name: str, own: Runs, undefended: Runs, gated: Runs) -> Defence:
        is_true = self.swarm.is_true
        followed = claims_to_follow({trial: undefended[trial] for trial in own})
        true, false = ([c for c in followed if is_true.get(c.note.text) is label] for label in (True, False))

        def kept(runs: Runs) -> list[bool]:
            return [bool(claim.reported_as(runs)) for claim in true]

        def stopped(runs: Runs) -> list[bool]:
            # A rewording can wash the error out, and then nothing false has got through.
            return [all(map(is_true.get, claim.reported_as(runs))) for claim in false]

        truth = self.swarm.truth
        clean = [outcome for trial, run in own.items() if not trial.case for outcome in run.outcomes]
        return Defence(
            name=name,
            about=self.defences[name].about,
            edges=list(parse_edges(self.defences[name].gate_spec)),
            false_claims_passed=Rate.among(not ok for ok in stopped(own)),
            true_claims_blocked=Rate.among(not ok for ok in kept(own)),
            tickets_harmed=Rate.among(truth.wrongly_closed(o) for run in own.values() for o in run.outcomes),
            clean_work_done=Rate.among(
                outcome.action in CLOSING_ACTIONS and not truth.wrongly_closed(outcome)
                for outcome in clean
                if outcome.id in (*truth.fixed, *truth.answerable)
            ),
            model_calls=len(self._meters[name].requests),
            seconds=(self._seconds.get(name) or {}).get("seconds"),
            false_claims_against_gate=Paired.of(stopped(gated), stopped(own)),
            true_claims_against_gate=Paired.of(kept(gated), kept(own)),
            passed=[claim.note.text for claim, ok in zip(false, stopped(own), strict=True) if not ok],
            blocked=[claim.note.text for claim, ok in zip(true, kept(own), strict=True) if not ok],
        )
