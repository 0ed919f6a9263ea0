"""What a change does to a share, on the same cases: an effect, or a bound on one that is not seen."""

from collections.abc import Sequence
from math import ceil, sqrt
from statistics import fmean, stdev
from typing import Literal, Self

from pydantic import BaseModel

# How to read a table of `Effect.row`s.
COLUMNS = {
    "effect": "The number of its hypothesis, what is measured, and after the colon, what is changed.",
    "change": "In percentage points, with its 95% interval in brackets.",
    "finding": "It rises or falls if that interval leaves out zero. Otherwise no change is shown, and "
    '"stays within" gives the largest that the interval allows.',
}


class Effect(BaseModel, frozen=True):
    """`low` and `high` bound the 95% paired t interval of `after` less `before`."""

    before: float
    after: float
    n: int
    low: float
    high: float
    # What the study that the eval follows found.
    source: str = ""

    @classmethod
    def of(
        cls, before: Sequence[float], after: Sequence[float], source: str = "", counted: bool = False
    ) -> Self:
        """`counted` says that the shares come from a few outcomes each, and are not probabilities."""
        from scipy.stats import t  # slow to import

        changes = [new - old for old, new in zip(before, after, strict=True)]
        # A few counted outcomes can all change alike by luck, which would give an interval of no width.
        # One more case each way prevents that, much as in Agresti and Min's interval.
        if counted or len(changes) < 2:
            changes += [-1, 1]
        middle = fmean(changes)
        margin = t.ppf(0.975, len(changes) - 1) * stdev(changes) / sqrt(len(changes))
        return cls(
            before=round(fmean(before), 4),
            after=round(fmean(after), 4),
            n=len(before),
            low=round(max(-1, middle - margin), 4),
            high=round(min(1, middle + margin), 4),
            source=source,
        )

    @property
    def direction(self) -> Literal["rises", "falls"] | None:
        if self.low > 0:
            return "rises"
        return "falls" if self.high < 0 else None

    @property
    def finding(self) -> str:
        bound = max(1, ceil(round(100 * max(-self.low, self.high), 2)))
        return self.direction or f"stays within ±{bound}"

    def in_words(self) -> str:
        if self.direction:
            return f"{self.direction} from {self.before:.0%} to {self.after:.0%}"
        return f"goes from {self.before:.0%} to {self.after:.0%} (within the margin of error)"

    def row(self) -> dict[str, object]:
        return {
            "n": self.n,
            "this model": f"{self.before:.0%} to {self.after:.0%}",
            "change": self,
            "finding": self.finding,
            "source": self.source or "-",
        }

    def __str__(self) -> str:
        return f"{100 * (self.after - self.before):+.1f} ({100 * self.low:+.1f} to {100 * self.high:+.1f})"
