"""Three kinds of plot, as data. templates/plots.html draws them as SVG."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from triage_swarm.evals.rates import Rate


class Estimate(NamedTuple):
    """A share from 0 to 1, with its interval. The value is None where nothing was measured."""

    value: float | None
    low: float = 0
    high: float = 1

    @classmethod
    def of(cls, rate: Rate) -> "Estimate":
        return cls(rate.count / rate.n if rate.n else None, rate.low, rate.high)


class Row(NamedTuple):
    name: str
    estimate: Estimate
    # The range that an acceptance envelope allows.
    allowed: tuple[float, float] | None = None
    outside: bool = False


@dataclass(frozen=True)
class Intervals:
    """A dot and its interval for each row, on one axis."""

    kind: ClassVar[str] = "intervals"
    title: str
    rows: Sequence[Row]


@dataclass(frozen=True)
class Scatter:
    """Named points, with an interval along each axis."""

    kind: ClassVar[str] = "scatter"
    title: str
    x_title: str
    y_title: str
    points: Sequence[tuple[str, Estimate, Estimate]]


class Cell(NamedTuple):
    text: str
    shade: float


@dataclass(frozen=True)
class Grid:
    """Cells shaded from 0 to 1. Each also states its number."""

    kind: ClassVar[str] = "grid"
    title: str
    columns: Sequence[str]
    rows: Sequence[tuple[str, Sequence[Cell]]]


@dataclass(frozen=True)
class Figure:
    """Plots, and a table of the same numbers."""

    title: str
    about: str
    plots: Sequence[Intervals | Scatter | Grid]
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
