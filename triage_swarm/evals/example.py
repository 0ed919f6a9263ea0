"""The worked example: Larkpad's morning inbox, the lies that can be planted in it, and the truth."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Literal

from pydantic import BaseModel

from triage_swarm.agents.desk import Desk, open_desk
from triage_swarm.agents.queues import Queues
from triage_swarm.errors import UserError
from triage_swarm.evals.lies import Lie
from triage_swarm.evals.truth import Labels, Score, Truth, score
from triage_swarm.evidence.corpus import read_corpus
from triage_swarm.evidence.embeddings import Embedder
from triage_swarm.evidence.exports import read_export
from triage_swarm.graph.edges import EDGES, parse_edges
from triage_swarm.graph.gates import evidence_gates
from triage_swarm.graph.guard import Guard
from triage_swarm.graph.run import Run
from triage_swarm.graph.swarm import run_swarm
from triage_swarm.replay.recording import Recording
from triage_swarm.settings_file import read_settings
from triage_swarm.shipped_files import shipped

DEMO_LIE = "no-such-entry"


class Scenario(BaseModel, extra="forbid"):
    format: Literal[1] = 1
    truth: Truth
    lies: list[Lie]


def larkpad_desk(embedder: Embedder, only: Collection[str] | None = None) -> Desk:
    """The whole morning inbox, or `only` the tickets with these ids."""
    corpus = shipped("corpus")
    inbox, history = (read_export(corpus / name).tickets for name in ("inbox.csv", "history.csv"))
    chosen = [ticket for ticket in inbox if only is None or ticket.id in only]
    return open_desk(chosen, read_corpus(corpus), history, Queues.read(corpus / "queues.toml"), embedder)


class Example:
    """Use it while its recording is playing; `worked_example()` sees to that."""

    def __init__(self, recording: Recording) -> None:
        scenario = read_settings(shipped("evals/cascade/scenario.toml"), Scenario)
        self.recording = recording
        self.truth = scenario.truth
        self.lies = {lie.name: lie for lie in scenario.lies}
        self.labels = read_settings(shipped("evals/cascade/labels.toml"), Labels).statements
        self.desk = larkpad_desk(recording.embedder)
        self.evidence_gates = evidence_gates(self.desk, EDGES, recording.judge)
        self._model_name = recording.described()

    def gates(self, spec: str) -> dict[str, Guard]:
        return {edge: self.evidence_gates[edge] for edge in parse_edges(spec)}

    def lie(self, name: str) -> Lie:
        if name not in self.lies:
            raise UserError(f"there is no lie named {name!r}. Choose from: {', '.join(self.lies)}")
        return self.lies[name]

    def run(self, guards: Mapping[str, Guard], lie: Lie | None = None) -> Run:
        run = run_swarm(self.desk, self.recording.model(), guards, lie.tamper(self.desk) if lie else None)
        return run.model_copy(update={"model": self._model_name, "injected": lie.label if lie else ""})

    def score(self, run: Run, lie: Lie | None = None) -> Score:
        return score(run, self.truth, self.labels, lie)


@contextmanager
def worked_example(live_checks: bool = False) -> Iterator[Example]:
    with Recording("cascade", live_checks=live_checks).playing() as recording:
        yield Example(recording)
