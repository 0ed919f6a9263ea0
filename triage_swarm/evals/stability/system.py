"""The adapter between the harness and a graph. `larkpad.py` is the swarm's; examples/ has a small one."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol, TypeVar

from pydantic import BaseModel

from triage_swarm.evals.amplifiers import Amplifiers

TraceT = TypeVar("TraceT")


class Setting(NamedTuple):
    """Which edges are gated. `variant` asks the adapter for something other than its plain gate."""

    name: str
    edges: tuple[str, ...] = ()
    variant: str = ""


class Trial(NamedTuple):
    """One run to make. With no `case`, it is clean."""

    setting: Setting
    seed: int
    case: str | None = None

    @property
    def twin(self) -> "Trial":
        return self._replace(case=None)


class Passage(NamedTuple):
    """One statement sent along one edge. `true` is None if it has no label."""

    edge: str
    text: str
    true: bool | None
    delivered: bool


class Observation(BaseModel, frozen=True):
    """One run, held against the ground truth."""

    passages: tuple[Passage, ...] = ()
    # What became of each thing that the run was about. Distance between runs is the share that differ.
    outcome: dict[str, str] = {}
    # Actions that a check turned back.
    refused: frozenset[str] = frozenset()
    wrong_actions: int = 0
    work_done: int = 0
    work_due: int = 0
    amplifiers: Amplifiers | None = None
    # For an injected claim that did harm: whether `why` traced all of the harm to it.
    origin_found: bool | None = None
    error: str = ""


class System(Protocol[TraceT]):
    @property
    def cuts(self) -> Mapping[str, Sequence[str]]:
        """Named sets of edges, in order, each of which every path crosses. The last leads to the output."""

    def run(self, trial: Trial) -> TraceT:
        """Run the graph. Nothing is scored here."""

    def observe(self, trial: Trial, trace: TraceT) -> Observation:
        """Hold a trace, new or saved, against the truth. The graph does not run here."""
