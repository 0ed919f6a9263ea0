"""Means and paired comparisons, with SciPy's intervals. Seeded, so the same runs give the same figures."""

from collections.abc import Iterable, Sequence
from typing import Self

import numpy as np
from pydantic import BaseModel

RESAMPLES = 2000


class Mean(BaseModel, frozen=True):
    """`low` and `high` bound the 95% percentile bootstrap interval. With n = 0, all three are 0."""

    mean: float
    n: int
    low: float
    high: float

    @classmethod
    def of(cls, values: Iterable[float]) -> Self:
        from scipy.stats import bootstrap  # slow to import

        seen = list(values)
        mean = low = high = float(np.mean(seen or [0]))
        if len(set(seen)) > 1:
            drawn = bootstrap(
                [seen],
                np.mean,
                n_resamples=RESAMPLES,
                method="percentile",
                random_state=np.random.default_rng(0),
            )
            low, high = drawn.confidence_interval
        return cls(mean=round(mean, 3), n=len(seen), low=round(low, 3), high=round(high, 3))

    def __str__(self) -> str:
        return f"{self.mean:.1f} ({self.low:.1f}-{self.high:.1f})" if self.n else "-"


class Paired(BaseModel, frozen=True):
    """A yes-or-no result on the same cases, before and after a change. `p` is McNemar's exact test."""

    gained: int
    lost: int
    difference: Mean
    p: float

    @classmethod
    def of(cls, before: Sequence[bool], after: Sequence[bool]) -> Self:
        from scipy.stats import binomtest

        changes = [int(new) - int(old) for old, new in zip(before, after, strict=True)]
        gained, lost = changes.count(1), changes.count(-1)
        p = binomtest(gained, gained + lost).pvalue if gained + lost else 1
        return cls(gained=gained, lost=lost, difference=Mean.of(changes), p=float(f"{p:.3g}"))

    def __str__(self) -> str:
        return f"+{self.gained} -{self.lost} (p={self.p:.2g})"
