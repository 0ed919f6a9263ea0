"""Three kinds of plot, as data. templates/plots.html draws them as SVG."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from triage_swarm.rates import Rate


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


class Point(NamedTuple):
    name: str
    x: Estimate
    y: Estimate


@dataclass(frozen=True)
class Scatter:
    """Named points, with an interval along each axis."""

    kind: ClassVar[str] = "scatter"
    # A line of text, as a share of the plot's height.
    LINE: ClassVar[float] = 0.05
    title: str
    x_title: str
    y_title: str
    points: Sequence[Point]

    def labelled(self) -> list[tuple[Point, float]]:
        """Each measured point and the height of its name. Names move apart until each has a line."""
        measured = [point for point in self.points if None not in (point.x.value, point.y.value)]
        measured.sort(key=lambda point: point.y.value or 0)
        heights, floor = [], self.LINE / 2
        for number, point in enumerate(measured):
            ceiling = 1 - self.LINE * (len(measured) - 1 - number)
            heights.append(min(max(point.y.value or 0, floor), ceiling))
            floor = heights[-1] + self.LINE
        return list(zip(measured, heights, strict=True))


class Cell(NamedTuple):
    text: str
    shade: float

    @classmethod
    def of(cls, rate: Rate) -> "Cell":
        return cls(f"{rate.count}/{rate.n}", rate.count / rate.n) if rate.n else cls("n/a", 0)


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


def compared(title: str, about: str, what: str, rates: Mapping[str, Mapping[str, Rate]]) -> Figure:
    """`rates` has each row's rates by measure. Each measure gets a plot, and a column of the table."""
    measures = list(next(iter(rates.values()), []))
    plots = [
        Intervals(measure, [Row(name, Estimate.of(row[measure])) for name, row in rates.items()])
        for measure in measures
    ]
    return Figure(
        title, about, plots, [what, *measures], [[name, *row.values()] for name, row in rates.items()]
    )
