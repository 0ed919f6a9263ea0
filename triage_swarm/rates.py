"""A rate never travels without its n and its interval."""

from collections.abc import Iterable
from typing import Self

from pydantic import BaseModel


class Rate(BaseModel, frozen=True):
    """`low` and `high` bound the 95% Wilson interval."""

    count: int
    n: int
    low: float
    high: float

    @classmethod
    def of(cls, count: int, n: int) -> Self:
        from scipy.stats import binomtest  # slow to import, and the demo has no rates

        low, high = binomtest(count, n).proportion_ci(method="wilson") if n else (0, 1)
        return cls(count=count, n=n, low=round(low, 3), high=round(high, 3))

    @classmethod
    def among(cls, outcomes: Iterable[bool]) -> Self:
        seen = list(outcomes)
        return cls.of(sum(seen), len(seen))

    def __str__(self) -> str:
        return f"{self.count}/{self.n} ({self.low:.0%}-{self.high:.0%})"
