"""What the harness needs of a graph. `adapter.py` is the swarm's adapter, and examples/ has a small one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol, TypeVar

from triage_swarm.evals.measures import Observation

TraceT = TypeVar("TraceT")


@dataclass(frozen=True)
class Setting:
    """Which edges are gated. The same gates under two names are equal, so they run once."""

    name: str = field(compare=False)
    edges: tuple[str, ...] = ()
    # Asks the adapter for something other than its plain gate.
    variant: str = ""


UNGATED = Setting("none")


class Trial(NamedTuple):
    """One run to make. With no `case`, it is clean."""

    setting: Setting
    seed: int
    case: str | None = None

    @property
    def twin(self) -> "Trial":
        return self._replace(case=None)


class System(Protocol[TraceT]):
    @property
    def cuts(self) -> Mapping[str, Sequence[str]]:
        """Named sets of edges, in order, each of which every path crosses. The last leads to the output."""

    def run(self, trial: Trial) -> TraceT:
        """Run the graph. Nothing is scored here."""

    def observe(self, trial: Trial, trace: TraceT) -> Observation:
        """Hold a trace, new or saved, against the truth. The graph does not run here."""
