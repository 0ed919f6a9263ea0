"""What an eval found, as data. The terminal prints its tables, and the page also draws its plots."""

import re
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar, NamedTuple, TypeVar

from triage_swarm.rates import Rate

NameT = TypeVar("NameT", bound=str)
SPEECH_WIDTH = 100


class Estimate(NamedTuple):
    """A share from 0 to 1, with its interval. The value is None where nothing was measured."""

    value: float | None
    low: float = 0
    high: float = 1

    @classmethod
    def of(cls, rate: Rate) -> "Estimate":
        return cls(rate.count / rate.n if rate.n else None, rate.low, rate.high)


class Interval(NamedTuple):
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
    rows: Sequence[Interval]

    @property
    def takeaway(self) -> str:
        if any(row.allowed for row in self.rows):
            missed = [row.name for row in self.rows if row.outside]
            return f"Not met: {_some(missed)}." if missed else "Every one is met."
        measured = [row for row in self.rows if row.estimate.value is not None]
        ends = _extremes(
            [(row.name, ShadedCell(f"{row.estimate.value:.0%}", row.estimate.value or 0)) for row in measured]
        )
        differ = len({row.estimate.value for row in measured}) > 1
        if differ and max(row.estimate.low for row in measured) <= min(row.estimate.high for row in measured):
            return f"{ends} The intervals overlap."
        return ends


class Point(NamedTuple):
    name: str
    x: Estimate
    y: Estimate


@dataclass(frozen=True)
class Scatter:
    """Named points, with an interval along each axis. Less is better on both."""

    kind: ClassVar[str] = "scatter"
    title: str
    x_title: str
    y_title: str
    points: Sequence[Point]

    def from_the_top(self) -> list[Point]:
        """The measured points, in the order in which their names stand beside the plot."""
        measured = [point for point in self.points if None not in (point.x.value, point.y.value)]
        return sorted(measured, key=lambda point: point.y.value or 0, reverse=True)

    @property
    def takeaway(self) -> str:
        sums = {point.name: (point.x.value or 0) + (point.y.value or 0) for point in self.from_the_top()}
        best = [name for name, total in sums.items() if total == min(sums.values())]
        return f"Lowest on the two together: {_some(best)}." if best else "Nothing was measured."


class ShadedCell(NamedTuple):
    text: str
    shade: float

    def __str__(self) -> str:
        return self.text

    @classmethod
    def of(cls, rate: Rate) -> "ShadedCell":
        return cls(f"{rate.count}/{rate.n}", rate.count / rate.n) if rate.n else NOT_MEASURED


NOT_MEASURED = ShadedCell("n/a", 0)


@dataclass(frozen=True)
class Grid:
    """Cells shaded from 0 to 1. Each also states its number."""

    kind: ClassVar[str] = "grid"
    title: str
    columns: Sequence[str]
    rows: Sequence[tuple[str, Sequence[ShadedCell]]]
    # What to take from it. Without this, the takeaway names the highest and the lowest cell.
    finding: str = ""

    @property
    def takeaway(self) -> str:
        cells = [
            (f"{name} at {column}", cell)
            for name, row in self.rows
            for column, cell in zip(self.columns, row, strict=True)
            if cell != NOT_MEASURED
        ]
        return self.finding or _extremes(cells)


class Speech(NamedTuple):
    who: str
    text: str
    # The parts of `text` to draw the eye to.
    marked: Sequence[str] = ()
    # Why a check stopped it, if one did.
    objection: str = ""

    def parts(self) -> list[tuple[str, bool]]:
        """The whole text in pieces, and whether each is marked."""
        if not self.marked:
            return [(self.text, False)]
        any_marked = "|".join(map(re.escape, sorted(self.marked, key=len, reverse=True)))
        return [(part, part in self.marked) for part in re.split(f"({any_marked})", self.text)]

    def __str__(self) -> str:
        words = "".join(f">>{part}<<" if is_marked else part for part, is_marked in self.parts())
        lines = [f"{self.who}: {words}", *([f"BLOCKED: {self.objection}"] if self.objection else [])]
        return "\n    ".join(row for line in lines for row in textwrap.wrap(line, SPEECH_WIDTH))


@dataclass(frozen=True)
class Transcript:
    """Who said what, in order."""

    kind: ClassVar[str] = "transcript"
    speeches: Sequence[Speech]


@dataclass(frozen=True)
class Figure:
    """A table, and plots of the same numbers. One with no rows is not shown."""

    title: str
    about: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    plots: Sequence[Intervals | Scatter | Grid | Transcript] = ()


@dataclass(frozen=True)
class Findings:
    """A question and its answer, each in a sentence. `details` wait behind a flag or a fold."""

    question: str
    answer: str
    figures: Sequence[Figure]
    details: Sequence[Figure] = ()
    # The words that a newcomer would not know, with their meanings. The page lists them.
    terms: Mapping[str, str] = field(default_factory=dict)


def _extremes(cells: Sequence[tuple[str, ShadedCell]]) -> str:
    if not cells:
        return "Nothing was measured."
    ranked = sorted((cell for _, cell in cells), key=lambda cell: cell.shade)
    low, high = ranked[0], ranked[-1]
    if low.shade == high.shade:
        return f"{high} throughout."
    highest, lowest = ([name for name, cell in cells if cell.shade == end.shade] for end in (high, low))
    return f"Highest: {_some(highest)} ({high}). Lowest: {_some(lowest)} ({low})."


def _some(names: Sequence[str]) -> str:
    shown = [f"“{name}”" for name in names]
    return " and ".join(shown) if len(names) <= 2 else f"{shown[0]} and {len(names) - 1} more"


def tabled(title: str, about: str, what: str, table: Mapping[NameT, Mapping[str, object]]) -> Figure:
    """`table` has each row's values by column. `what` heads the column of the rows' names."""
    columns = list(dict.fromkeys(column for row in table.values() for column in row))
    rows = [[name, *(row.get(column, "") for column in columns)] for name, row in table.items()]
    return Figure(title, about, [what, *columns], rows)


def compared(title: str, about: str, what: str, table: Mapping[NameT, Mapping[str, object]]) -> Figure:
    """A table, with a plot for each column of rates."""
    columns: dict[str, list[Interval]] = {}
    for name, row in table.items():
        for column, value in row.items():
            if isinstance(value, Rate):
                columns.setdefault(column, []).append(Interval(name, Estimate.of(value)))
    plots = [Intervals(column, rows) for column, rows in columns.items()]
    return replace(tabled(title, about, what, table), plots=plots)


def shaded(
    title: str,
    about: str,
    what: str,
    table: Mapping[NameT, Mapping[str, Rate | ShadedCell]],
    finding: str = "",
) -> Figure:
    """A table whose rows all have the same columns, drawn as one grid."""
    figure = tabled(title, about, what, table)
    rows = [
        (name, [ShadedCell.of(value) if isinstance(value, Rate) else value for value in row.values()])
        for name, row in table.items()
    ]
    return replace(figure, plots=[Grid(title, figure.header[1:], rows, finding)])


def listed(title: str, lines: Sequence[str], about: str = "") -> Figure:
    return Figure(title, about, [], [[line] for line in lines])


def quoted(title: str, about: str, speeches: Sequence[Speech]) -> Figure:
    return replace(listed(title, list(map(str, speeches)), about), plots=[Transcript(speeches)])
