"""Choose what the judge reads, from the related facts, and write it out under its headings."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from os.path import commonprefix

from triage_swarm.gate.facts import Fact, Row
from triage_swarm.gate.rows import across_rows
from triage_swarm.gate.search import Match

# In characters. The judge's time grows in line with it.
ROOM = 490
MOST_ROOM = 1100
# A fact that adds no new word is still shown if it scores this share of the best.
NEARLY_AS_GOOD = 0.4
MOST_COLUMNS_COMPARED = 2
_LEANS_ON_PREVIOUS = re.compile(
    r"\W*(?:\w+ ){0,2}?(?:it|its|they|their|this|that|these|those|he|his|she|her|such|however|but|except"
    r"|unless|otherwise|only)\b",
    re.I,
)


class _Selection:
    """The facts chosen so far, and the characters that they take."""

    def __init__(self) -> None:
        self.facts: list[Fact] = []
        self._size = 0

    def add(self, facts: Iterable[Fact], up_to: float) -> None:
        for fact in facts:
            is_new_place = all(fact.place != old.place for old in self.facts)
            size = len(fact.text) + (len("".join(fact.place[-2:])) if is_new_place else 0)
            if not self.facts or (self._size + size <= up_to and not self._has(fact)):
                self.facts.append(fact)
                self._size += size

    def _has(self, fact: Fact) -> bool:
        if not fact.is_prose:
            return fact in self.facts
        # A footnote, less its marker, is also written out in the cell that points to it.
        as_a_note = f"({fact.text[2:-1].strip()}"
        return any(
            (fact.text, fact.place) == (old.text, old.place) or (old.name and as_a_note in old.text)
            for old in self.facts
        )


def choose_facts(statement: str, matches: Sequence[Match], facts: Sequence[Fact], whole: bool) -> list[Fact]:
    """Return facts in the evidence's order. `matches` come best first. What is needed most gets most room."""
    position = {fact: at for at, fact in enumerate(facts)}
    room = MOST_ROOM * 1.5 if whole else min(ROOM + len(statement), MOST_ROOM)
    chosen, needed = _Selection(), list(covering(matches))
    chosen.add(needed, up_to=room + ROOM / 4)
    for fact in needed[:2]:
        chosen.add(_companions(position[fact], facts), up_to=room + ROOM / 4)
    chosen.add(_same_columns(list(chosen.facts), position), up_to=room + ROOM / 2)
    least = 0 if whole else NEARLY_AS_GOOD * min(matches[0].score, 1)
    chosen.add(
        (match.fact for match in matches if match.score >= least and not match.fact.is_heading), up_to=room
    )
    # Spare room goes to the rest of the best fact's row or list.
    if len({fact.row for fact in chosen.facts if fact.row}) < 2:
        anchor = next((match.fact for match in matches if match.fact.name), needed[0])
        chosen.add(_beside(position[anchor], facts), up_to=room - ROOM / 4)
    return sorted(chosen.facts, key=position.__getitem__)


def compare_columns(matches: Sequence[Match]) -> list[str]:
    """Sum up, over all rows, the columns that the statement is most about."""
    cells = [match.fact for match in matches if match.score >= matches[0].score / 2]
    columns = dict.fromkeys(
        (cell.row.table, cell.column)
        for cell in cells
        if cell.row and cell.column and len(cell.row.table.rows) > 1 and cell.value not in cell.row.names
    )
    return [across_rows(*each)[: MOST_ROOM // 2] for each in list(columns)[:MOST_COLUMNS_COMPARED]]


def written_out(facts: Sequence[Fact], headings: bool) -> str:
    """Headings that all the facts share come once, at the start."""
    if not headings:
        return " ".join(map(_ended, facts))
    # A heading is a fact too, and need not be said twice.
    titles = {title for fact in facts for title in fact.place}
    facts = [fact for fact in facts if fact.text.rstrip(":.") not in titles] or facts
    shared = tuple(commonprefix([fact.place for fact in facts if fact.place]))
    sections: list[str] = []
    for place, under in groupby(facts, lambda fact: fact.place[len(shared) :]):
        said = " ".join(map(_ended, under))
        # After another section, empty brackets show that its heading has ended.
        sections.append(f"[{' > '.join(place)}] {said}" if place or sections else said)
    return " ".join([f"{' > '.join(shared)}:", *sections] if shared else sections)


def _ended(fact: Fact) -> str:
    if fact.text[-1:] in '.!?:"':
        return fact.text
    return f"{fact.text};" if fact.name else f"{fact.text}."


def covering(matches: Sequence[Match]) -> Iterator[Fact]:
    """Yield the best fact, then whichever adds most of the words that are still missing."""
    covered: dict[str, float] = {}

    def gain(match: Match) -> float:
        new = math.fsum(max(weight - covered.get(term, 0), 0) for term, weight in match.shared.items())
        return new * (0.5 + match.score)

    best = matches[0]
    while True:
        yield best.fact
        covered |= {term: max(weight, covered.get(term, 0)) for term, weight in best.shared.items()}
        best = max(matches, key=gain)
        if gain(best) < 0.015:
            return


def _companions(at: int, facts: Sequence[Fact]) -> Iterator[Fact]:
    """Yield the sentences that say who "it" is, and the one that goes on "However"."""
    following = facts[at + 1] if at + 1 < len(facts) else None
    if following and following.group == facts[at].group and _leans_on_previous(following):
        yield following
    first = at
    while first > max(at - 2, 0) and _leans_on_previous(facts[first]):
        first -= 1
        yield facts[first]


def _leans_on_previous(fact: Fact) -> bool:
    return fact.is_prose and bool(_LEANS_ON_PREVIOUS.match(fact.text))


def _beside(at: int, facts: Sequence[Fact]) -> Iterator[Fact]:
    own = facts[at]
    if not own.is_prose:
        nearby = facts[max(at - 12, 0) : at + 12]
        yield from (
            fact for fact in nearby if fact.place == own.place and (fact.name or fact.group == own.group)
        )


def _same_columns(chosen: Sequence[Fact], available: dict[Fact, int]) -> Iterator[Fact]:
    """Where two rows are shown, show the same columns of both, so that neither borrows the other's value."""
    rows: dict[Row, None] = dict.fromkeys(fact.row for fact in chosen if fact.row)
    for fact in chosen:
        for row in rows:
            if fact.row and row.table is fact.row.table and (cell := row.cells.get(fact.column)) in available:
                yield cell
