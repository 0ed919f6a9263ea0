"""Run the swarm behind each defence, then follow the same claims through each."""

import time
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from pydantic import BaseModel

from triage_swarm.agents.handoff import CLOSING_ACTIONS, Note
from triage_swarm.errors import UserError
from triage_swarm.evals.defences.meter import Meter
from triage_swarm.evals.defences.result import Defence, Defences
from triage_swarm.evals.defences.table import DEFENCES, FIRST_HOP, GATE_EVERYWHERE, Entry, Kit, tune
from triage_swarm.evals.paired import Paired
from triage_swarm.evals.rates import Rate
from triage_swarm.evals.stability.harness import trials_of
from triage_swarm.evals.stability.larkpad import Larkpad
from triage_swarm.evals.stability.scoring import UNGATED
from triage_swarm.evals.why import lineage
from triage_swarm.gate.claims import Citation, Claim
from triage_swarm.gate.nli import NliJudge
from triage_swarm.graph.edges import parse_edges
from triage_swarm.graph.run import Run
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


class Followed(NamedTuple):
    """A distinct claim on the first hop, and the first run that has it."""

    run: int
    note: Note


def claims_to_follow(undefended: Sequence[Run]) -> list[Followed]:
    first: dict[tuple[str, tuple[Citation, ...]], Followed] = {}
    for number, run in enumerate(undefended):
        for note in run.hops[FIRST_HOP].sent.claims:
            if note.kind != "count":
                first.setdefault((note.text, note.citations), Followed(number, note))
    return list(first.values())


def reported_as(note: Note, run: Run) -> list[str]:
    """The report's lines that descend from the claim."""
    lines = run.hops["orchestrator:report"].delivered.claims
    return [line.text for line in lines if note.id in [old.id for old in lineage(line, run)]]


class Comparison:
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
        self.thresholds = tune(Kit(swarm.desk, self._recording.model, self._recording.judge), self.tuning)
        self._meters = {name: Meter(self._recording) for name in defences}
        self._seconds = RecordedLines(self._recording.chat.path.with_name("seconds.jsonl"))

    def run(self) -> dict[str, list[Run]]:
        runs = {}
        for name, entry in self.defences.items():
            kit = Kit(self.swarm.desk, self._meters[name].model, self._recording.judge, self.thresholds)
            edges = parse_edges(entry.gate_spec)
            runs[name] = [
                self.swarm.run_with(dict.fromkeys(edges, entry.build(kit)), trial.seed, trial.case)
                for trial in self.trials
            ]
        return runs

    def record_times(self, runs: Mapping[str, Sequence[Run]]) -> None:
        """Check every hop again with the real entailment model, and add the chat server's time."""
        judge = NliJudge()
        judge.score([("Loading the model.", "It is not timed.")])
        self._seconds.start_recording({})
        for name, entry in self.defences.items():
            kit, start = (
                Kit(self.swarm.desk, self._recording.model, judge, self.thresholds),
                time.process_time(),
            )
            for run in runs[name]:
                guard = entry.build(kit)
                for edge in run.gated_edges:
                    guard.screen(run.hops[edge])
            local, server = time.process_time() - start, self._meters[name].server_seconds()
            self._seconds.add(name, {"seconds": None if server is None else round(local + server, 1)})
        self._seconds.prune()

    def score(self, runs: Mapping[str, Sequence[Run]]) -> Defences:
        is_true, followed = self.swarm.is_true, claims_to_follow(runs["none"])
        true, false = ([c for c in followed if is_true.get(c.note.text) is label] for label in (True, False))

        def kept(name: str) -> list[bool]:
            return [bool(reported_as(note, runs[name][run])) for run, note in true]

        def stopped(name: str) -> list[bool]:
            # A rewording can wash the error out, and then nothing false has got through.
            return [all(map(is_true.get, reported_as(note, runs[name][run]))) for run, note in false]

        def summary(name: str, entry: Entry) -> Defence:
            outcomes = [outcome for run in runs[name] for outcome in run.outcomes]
            clean = [run for trial, run in zip(self.trials, runs[name], strict=True) if not trial.case]
            truth = self.swarm.truth
            passed = [claim.note.text for claim, ok in zip(false, stopped(name), strict=True) if not ok]
            blocked = [claim.note.text for claim, ok in zip(true, kept(name), strict=True) if not ok]
            return Defence(
                name=name,
                about=entry.about,
                edges=list(parse_edges(entry.gate_spec)),
                false_claims_passed=Rate.of(len(passed), len(false)),
                true_claims_blocked=Rate.of(len(blocked), len(true)),
                tickets_harmed=Rate.among(map(truth.wrongly_closed, outcomes)),
                clean_work_done=Rate.among(
                    outcome.action in CLOSING_ACTIONS and not truth.wrongly_closed(outcome)
                    for run in clean
                    for outcome in run.outcomes
                    if outcome.id in (*truth.fixed, *truth.answerable)
                ),
                model_calls=len(self._meters[name].requests),
                seconds=(self._seconds.get(name) or {}).get("seconds"),
                false_claims_against_gate=Paired.of(stopped(GATE_EVERYWHERE), stopped(name)),
                true_claims_against_gate=Paired.of(kept(GATE_EVERYWHERE), kept(name)),
                passed=passed,
                blocked=blocked,
            )

        said = {note.text for each in runs.values() for run in each for note in run.claims.values()}
        return Defences(
            runs_each=len(self.trials),
            tuning_claims=len(self.tuning),
            thresholds=self.thresholds,
            defences=[summary(name, entry) for name, entry in self.defences.items()],
            unlabelled_statements=sorted(said - is_true.keys()),
        )
