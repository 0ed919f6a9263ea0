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
    """A yes-or-no result on the same cases, before and after a change."""

    gained: int
    lost: int
    # McNemar's exact test, in which cases with one cause count once, for the way that most of them went.
    p: float

    @classmethod
    def of(cls, before: Sequence[bool], after: Sequence[bool], causes: Sequence[str]) -> Self:
        from scipy.stats import binomtest

        changes = [int(new) - int(old) for old, new in zip(before, after, strict=True)]
        by_cause = means_by_cause(causes, changes)
        better, changed = sum(mean > 0 for mean in by_cause), sum(mean != 0 for mean in by_cause)
        p = binomtest(better, changed).pvalue if changed else 1
        return cls(gained=changes.count(1), lost=changes.count(-1), p=float(f"{p:.3g}"))

    def __str__(self) -> str:
        return f"+{self.gained} -{self.lost} (p={self.p:.2g})"


def means_by_cause(causes: Sequence[str], values: Sequence[float]) -> list[float]:
    """A value with no cause stands alone."""
    groups: dict[str | int, list[float]] = {}
    for place, (cause, value) in enumerate(zip(causes, values, strict=True)):
        groups.setdefault(cause or place, []).append(value)
    return [sum(group) / len(group) for group in groups.values()]
