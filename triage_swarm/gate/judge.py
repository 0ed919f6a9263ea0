"""The seam for entailment: a local model, a chat model and a recording all fit it."""

from collections.abc import Sequence
from typing import Protocol


class Judge(Protocol):
    def score(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """Return, for each (evidence, statement), the probability that the evidence supports it.

        Raise `UserError` for a set-up fault, which stops the run, and `ValueError` for a pair that cannot be
        read, which blocks that claim. Any other error blocks the whole batch.
        """
