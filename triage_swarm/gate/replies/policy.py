"""What checks a reply, against what, and what becomes of one that fails."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol, get_args, runtime_checkable

from triage_swarm.gate.claims import AnswerVerdict
from triage_swarm.gate.crossing import Crossing

OnFail = Literal["withhold", "drop", "raise", "interrupt"]
# A state key, several, or a function of the state.
EvidenceSource = str | Sequence[str] | Callable[[Mapping[str, Any]], Any]

RETRIES = 2
WITHHELD = "I'm sorry, I could not verify an answer to that."


@runtime_checkable
class AnswerCheck(Protocol):
    def check_answer(self, answer: str, evidence: Any, question: str | None = None) -> AnswerVerdict:
        """Say whether `evidence`, a list of sources, supports each statement of fact in `answer`."""


class Unsupported(Exception):
    """Raised under `on_fail="raise"`. Servers send errors to clients, so the text is only in `crossing`."""

    def __init__(self, crossing: Crossing) -> None:
        super().__init__(crossing)
        self.crossing = crossing

    def __repr__(self) -> str:
        return f"Unsupported({str(self)!r})"

    def __str__(self) -> str:
        return f"blocked at {self.crossing.edge}: {self.crossing.without_words().verdict.reason}"


@dataclass(frozen=True)
class Policy:
    check: AnswerCheck
    evidence: EvidenceSource | None = None
    retries: int = RETRIES
    on_fail: OnFail = "withhold"
    withheld: str = WITHHELD
    ignore: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not isinstance(self.check, AnswerCheck):
            raise TypeError(f"{type(self.check).__name__} has no `check_answer`; replies need a `Gate()`")
        if self.on_fail not in get_args(OnFail):
            raise ValueError(f"on_fail must be one of {', '.join(get_args(OnFail))}, not {self.on_fail!r}")
        if self.retries < 0:
            raise ValueError(f"retries must be 0 or more, not {self.retries}")


def names(one_or_more: str | Sequence[str]) -> tuple[str, ...]:
    return (one_or_more,) if isinstance(one_or_more, str) else tuple(one_or_more)
