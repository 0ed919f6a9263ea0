"""The system under test: the swarm on one scenario, with its recorded models."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path

from triage_swarm.agents.ticket_judge import TicketJudge
from triage_swarm.errors import UserError
from triage_swarm.evals.faults import Fault, Lie
from triage_swarm.evals.scenario import CLEAN, Scenario, read_scenario
from triage_swarm.evals.stand_in import WARNING, StandIn, TicketStandIn
from triage_swarm.evals.truth import Score
from triage_swarm.gate import Claim, EdgeCheck, Verdict
from triage_swarm.graph.edges import EDGES, parse_edges
from triage_swarm.graph.gates import evidence_gates
from triage_swarm.graph.guard import Guard
from triage_swarm.graph.run import Run
from triage_swarm.graph.swarm import run_swarm
from triage_swarm.replay.recording import Recording

DEMO_LIE = "no-such-entry"


class Example:
    """Use it while its recording is playing; `worked_example()` sees to that."""

    def __init__(self, recording: Recording, scenario: Scenario | None = None) -> None:
        self.recording, self.scenario = recording, scenario or read_scenario()
        self.truth, self.labels = self.scenario.truth, self.scenario.labels
        self.lies = {name: fault for name, fault in self.scenario.faults.items() if isinstance(fault, Lie)}
        self.stand_in = StandIn(recording, allowed=not self.is_recorded(None))
        self.desk = self.scenario.desk(self.stand_in, TicketJudge(TicketStandIn(self.stand_in)))
        # Hundreds of runs search for the same few things.
        match = cache(self.desk.match)
        self.desk = replace(self.desk, match=lambda lookups: match(tuple(lookups)))
        self._guards: dict[str, Guard] = {}
        for fault in self.scenario.faults.values():
            fault.try_on(self.desk)

    def is_recorded(self, fault: Fault | None) -> bool:
        return (fault.name if fault else CLEAN) in self.scenario.recorded

    def lie(self, name: str) -> Lie:
        if name not in self.lies:
            raise UserError(f"there is no lie named {name!r}. Choose from: {', '.join(self.lies)}")
        return self.lies[name]

    def guard(self, fault: Fault | None = None) -> Guard:
        """The gate and the closing rules. They read the records as `fault` leaves them."""
        desk = fault.at(self.desk) if fault else self.desk
        key = fault.name if fault and desk is not self.desk else CLEAN
        if key not in self._guards:
            guard = evidence_gates(desk, EDGES, self.stand_in)[EDGES[0]]
            self._guards[key] = replace(guard, check=_Remembering(guard.check))
        return self._guards[key]

    def gates(self, spec: str) -> dict[str, Guard]:
        return dict.fromkeys(parse_edges(spec), self.guard())

    def run(self, guards: Mapping[str, Guard], lie: Fault | None = None, seed: int = 0) -> Run:
        desk = lie.at(self.desk) if lie else self.desk
        self.stand_in.allowed = not self.is_recorded(lie)
        model = (
            self.stand_in if self.stand_in.allowed else self.recording.model(self.scenario.temperature, seed)
        )
        run = run_swarm(desk, model, guards, lie.tamper(desk) if lie else None)
        replies = self.recording.described()
        if seed:
            replies += f", seed {seed}"
        if self.stand_in.allowed and self.stand_in.calls():
            replies += f"; {WARNING}"
        return run.model_copy(update={"model": replies, "injected": lie.label if lie else ""})

    def score(self, run: Run, lie: Fault | None = None) -> Score:
        return self.truth.score(run, self.labels, lie)

    def make_every_request(self, faults_and_seeds: Iterable[tuple[Fault | None, int]]) -> list[Run]:
        """Make every request that any gate setting can lead to, so that a recording holds them all.

        A model call reads at most one upstream claim, so blocking a claim only takes calls away. It may also
        read a ticket's reading, which arrives either as intake wrote it or as a gate corrected it.
        """
        runs = []
        for fault, seed in faults_and_seeds:
            corrects_readings = Guard(PassEverything(), reading_rule=self.guard(fault).reading_rule)
            for guards in ({}, {EDGES[0]: corrects_readings}, {EDGES[1]: corrects_readings}):
                runs.append(self.run(guards, fault, seed))
                for hop in runs[-1].hops.values():
                    self.guard(fault).screen(hop)
        return runs


class PassEverything:
    def check(self, claims: Sequence[Claim]) -> list[Verdict]:
        return [Verdict(passed=True, reason="this check passes everything") for _ in claims]


class _Remembering:
    """Puts each distinct claim to the gate once, though it crosses many edges in many runs."""

    def __init__(self, gate: EdgeCheck) -> None:
        self._verdict = cache(lambda claim: gate.check([claim])[0])

    def check(self, claims: Sequence[Claim]) -> list[Verdict]:
        return [self._verdict(Claim(text=claim.text, citations=claim.citations)) for claim in claims]


def own_cassettes(scenario: Path | None, recording: bool = False) -> Path | None:
    """A user's scenario keeps its recording in its own folder. Until it has one, it borrows the shipped."""
    if scenario and (recording or (scenario / "cassettes").exists()):
        return scenario / "cassettes"
    return None


@contextmanager
def worked_example(live_checks: bool = False, scenario: Path | None = None) -> Iterator[Example]:
    with Recording("cascade", own_cassettes(scenario), live_checks=live_checks).playing() as recording:
        yield Example(recording, read_scenario(scenario))
