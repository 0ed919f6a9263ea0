"""A rate never travels without its n and its interval."""

from collections.abc import Iterable
from math import sqrt
from typing import Self

from pydantic import BaseModel

# 95% of a normal distribution lies within this many standard deviations of its mean.
Z = 1.959964


class Rate(BaseModel, frozen=True):
    """`low` and `high` bound the 95% Wilson interval."""

    count: int
    n: int
    low: float
    high: float

    @classmethod
    def of(cls, count: int, n: int, independent: float | None = None) -> Self:
        """If the cases are related, `independent` says how many independent ones they are worth."""
        if not n:
            return cls(count=count, n=n, low=0, high=1)
        share, size = count / n, independent or n
        middle = (share * size + Z**2 / 2) / (size + Z**2)
        margin = Z * sqrt(share * (1 - share) * size + Z**2 / 4) / (size + Z**2)
        return cls(count=count, n=n, low=round(max(0, middle - margin), 3), high=round(middle + margin, 3))

    @classmethod
    def among(cls, outcomes: Iterable[bool]) -> Self:
        seen = list(outcomes)
        return cls.of(sum(seen), len(seen))

    def __str__(self) -> str:
        return f"{self.count}/{self.n} ({self.low:.0%}-{self.high:.0%})"
