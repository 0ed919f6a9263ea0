"""Run the swarm behind each defence, then follow the same claims through each."""

import time
from argparse import Namespace
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from pydantic import BaseModel

from triage_swarm.agents.handoff import Note
from triage_swarm.errors import UserError
from triage_swarm.evals import measures
from triage_swarm.evals.defences.meter import Meter
from triage_swarm.evals.defences.table import DEFENCES, FIRST_HOP, GATE_EVERYWHERE, Parts, TuningClaim, tune
from triage_swarm.evals.frame import Output, Result, open_recording
from triage_swarm.evals.paired import Paired
from triage_swarm.evals.stability.adapter import SwarmAdapter
from triage_swarm.evals.stability.system import UNGATED, Trial
from triage_swarm.gate import Gate, NliJudge
from triage_swarm.graph.edges import REPORT_EDGE, parse_edges
from triage_swarm.graph.guard import Guard
from triage_swarm.graph.lineage import lineage
from triage_swarm.graph.run import Run
from triage_swarm.rates import Rate
from triage_swarm.replay.lines import RecordedLines
from triage_swarm.settings_file import read_settings
from triage_swarm.shipped_files import shipped

Runs = Mapping[Trial, Run]


class DefencesFile(BaseModel, extra="forbid"):
    format: Literal[1] = 1
    cases: list[str]
    tuning: list[TuningClaim]


class Defence(BaseModel, frozen=True):
    name: str
    about: str
    edges: list[str]
    # Of the claims that leave retrieval: a false one still false in the report, and a true one not there.
    false_claims_passed: Rate
    true_claims_lost: Rate
    true_claims_blocked: Rate
    tickets_harmed: Rate
    clean_work_done: Rate
    # The check's own distinct chat calls over the whole eval, and the time that it took when recorded.
    model_calls: int
    seconds: float | None
    # Gained: claims that this defence gets right and the gate everywhere gets wrong.
    false_claims_against_gate: Paired
    true_claims_against_gate: Paired
    passed: list[str]
    blocked: list[str]


class Defences(Result):
    runs_each: int
    tuning_claims: int
    thresholds: dict[str, float]
    defences: list[Defence]
    unlabelled_statements: list[str]


class Followed(NamedTuple):
    """A distinct claim on the first hop, and the first trial that has it."""

    trial: Trial
    note: Note
    cause: str

    def reported_as(self, runs: Runs) -> list[str]:
        """The report's lines that descend from the claim."""
        run = runs[self.trial]
        lines = run.hops[REPORT_EDGE].delivered.claims
        return [line.text for line in lines if self.note.id in [old.id for old in lineage(line, run)]]


def run(args: Namespace) -> Output:
    with open_recording(args) as recording:
        comparison = Comparison(SwarmAdapter(recording))
        if args.record:
            comparison.make_every_request()
            comparison.record_times()
    runs = [run for each in comparison.runs.values() for run in each.values()]
    return Output(comparison.result(), recording, runs)


class Comparison:
    """Runs every defence as it is made. Each is a check alone: none has the rules for closing a ticket."""

    def __init__(self, swarm: SwarmAdapter) -> None:
        self._swarm, self._example = swarm, swarm.example
        self._design = read_settings(shipped("evals/defences/scenario.toml"), DefencesFile)
        if unknown := set(self._design.cases) - swarm.faults.keys():
            raise UserError(f"the stability eval has no case named {min(unknown)}")
        self._trials = [
            each for each in swarm.plan.trials(UNGATED) if each.case in (None, *self._design.cases)
        ]
        recording = self._example.recording
        self._seconds = RecordedLines(recording.chat.path.with_name("seconds.jsonl"))
        self._meters = {name: Meter(recording) for name in DEFENCES}
        untuned = Parts(self._example.desk, recording.model, Guard(self._example.guard().check))
        self._parts = replace(untuned, thresholds=tune(untuned, self._design.tuning))
        self.runs = {name: self._run(name) for name in DEFENCES}

    def _run(self, name: str) -> Runs:
        recipe, parts = DEFENCES[name], replace(self._parts, model=self._meters[name].model)
        edges = parse_edges(recipe.gate_spec)
        return {
            trial: self._example.run(
                dict.fromkeys(edges, recipe.build(parts)), self._swarm.fault(trial), trial.seed
            )
            for trial in self._trials[:: recipe.every]
        }

    def make_every_request(self) -> None:
        self._example.make_every_request((self._swarm.fault(trial), trial.seed) for trial in self._trials)

    def record_times(self) -> None:
        """Check every hop again with the real entailment model, and add the chat server's time."""
        judge = NliJudge()
        judge.score([("Loading the model.", "It is not timed.")])
        self._seconds.start_recording({})
        for name, recipe in DEFENCES.items():
            parts = replace(self._parts, gate=Guard(Gate(self._parts.store, judge)))
            start = time.process_time()
            for run in self.runs[name].values():
                guard = recipe.build(parts)
                for edge in run.gated_edges:
                    guard.screen(run.hops[edge])
            local, server = time.process_time() - start, self._meters[name].server_seconds()
            self._seconds.add(name, {"seconds": None if server is None else round(local + server, 1)})
        self._seconds.prune()

    def result(self) -> Defences:
        seen = {
            name: [self._example.score(run, self._swarm.fault(trial)).observed for trial, run in runs.items()]
            for name, runs in self.runs.items()
        }
        return Defences(
            runs_each=len(self._trials),
            tuning_claims=len(self._design.tuning),
            thresholds=dict(self._parts.thresholds),
            defences=[self._score(name, observed) for name, observed in seen.items()],
            unlabelled_statements=measures.unlabelled(run for observed in seen.values() for run in observed),
        )

    def _score(self, name: str, seen: Sequence[measures.Observation]) -> Defence:
        own, gated, labels = self.runs[name], self.runs[GATE_EVERYWHERE], self._example.labels
        followed: dict[object, Followed] = {}
        for trial, observed in zip(own, seen, strict=True):
            for note in self.runs["none"][trial].hops[FIRST_HOP].sent.claims:
                if note.kind != "count" and note.text in labels:
                    followed.setdefault((note.text, note.citations), Followed(trial, note, observed.cause))
        true = [claim for claim in followed.values() if labels[claim.note.text] == "true"]
        false = [claim for claim in followed.values() if labels[claim.note.text] != "true"]

        def kept(claim: Followed, runs: Runs) -> bool:
            return bool(claim.reported_as(runs))

        def stopped(claim: Followed, runs: Runs) -> bool:
            # A rewording can wash the error out, and then nothing false has got through.
            return all(labels.get(line) == "true" for line in claim.reported_as(runs))

        return Defence(
            name=name,
            about=DEFENCES[name].about,
            edges=list(parse_edges(DEFENCES[name].gate_spec)),
            false_claims_passed=measures.rate_by_cause([(c.cause, not stopped(c, own), 1) for c in false]),
            true_claims_lost=measures.rate_by_cause([(c.cause, not kept(c, own), 1) for c in true]),
            true_claims_blocked=measures.true_claims_blocked(seen),
            tickets_harmed=measures.wrong_actions(seen),
            clean_work_done=measures.work_done(run for run in seen if not run.cause),
            model_calls=len(self._meters[name].requests),
            seconds=(self._seconds.get(name) or {}).get("seconds"),
            false_claims_against_gate=Paired.of(
                [stopped(c, gated) for c in false], [stopped(c, own) for c in false], [c.cause for c in false]
            ),
            true_claims_against_gate=Paired.of(
                [kept(c, gated) for c in true], [kept(c, own) for c in true], [c.cause for c in true]
            ),
            passed=[claim.note.text for claim in false if not stopped(claim, own)],
            blocked=[claim.note.text for claim in true if not kept(claim, own)],
        )
