"""One small thing that the evidence says, and where it stands."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from triage_swarm.gate.facts.values import NO_VALUE
from triage_swarm.gate.figures import figure_keys
from triage_swarm.gate.words import stems

_MONTH_AFTER_WEEKDAY = re.compile(r"(?<=day, )[A-Z][a-z]+")
_FEW_WORDS = re.compile(r"[^\W\d]+(?: [^\W\d]+){0,2}")

# The headings, lead-in or row name above a fact, outermost first.
Place = tuple[str, ...]


def _month_or_whole(value: str) -> str:
    month = _MONTH_AFTER_WEEKDAY.search(value)
    return month[0] if month else value


@dataclass(eq=False)
class Table:
    """A table, or a list of JSON objects."""

    # Objects are particular things, such as orders. A document's rows are more often kinds, such as plans.
    is_data: bool
    rows: list["Row"] = field(default_factory=list)


@dataclass(eq=False)
class Row:
    table: Table
    # What people call it, such as an id and a name. Empty where nothing tells it from its neighbours.
    names: tuple[str, ...]
    label: str
    # The row of an outer table that this one is part of, as an item is of an order.
    parent: "Row | None" = None
    cells: dict[str, "Fact"] = field(default_factory=dict)

    @cached_property
    def telling_values(self) -> frozenset[frozenset[str]]:
        """The values by which people tell objects apart, as stems: a word or two, or a date's month."""
        values = [_month_or_whole(cell.value) for cell in self.cells.values()]
        telling = [
            value
            for value in values
            if _FEW_WORDS.fullmatch(value) and value not in ("yes", "none", NO_VALUE)
        ]
        return frozenset(filter(None, map(stems, telling)))

    def with_parents(self) -> list["Row"]:
        return [self, *self.parent.with_parents()] if self.parent else [self]


@dataclass(eq=False)
class Fact:
    """A sentence, a list item, a changelog entry, or one value of a table or an object."""

    value: str
    place: Place = ()
    # The facts of one paragraph, list or object have the same number.
    group: int = 0
    row: Row | None = None
    # A value's own name, and the whole path by which it is compared with the other rows.
    name: str = ""
    column: str = ""
    # True for a sentence of running text, which says the same without its heading.
    is_prose: bool = False
    is_heading: bool = False

    @property
    def text(self) -> str:
        return f"{self.name}: {self.value}" if self.name else self.value

    @cached_property
    def stems(self) -> frozenset[str]:
        return stems(self.text)

    @cached_property
    def figures(self) -> frozenset[str]:
        return figure_keys(self.text)
