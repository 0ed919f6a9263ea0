"""Choose what the judge reads, from the related facts, and write it out under its headings."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from os.path import commonprefix

from triage_swarm.gate.facts import Fact, Row
from triage_swarm.gate.rows import across_rows
from triage_swarm.gate.search import Match

# In characters. The judge's time grows in line with it.
ROOM = 520
MOST_ROOM = 1100
# A fact that adds no new word is still shown if it scores this share of the best.
NEARLY_AS_GOOD = 0.4
MOST_COLUMNS_COMPARED = 2
_LEANS_ON_PREVIOUS = re.compile(
    r"\W*(?:\w+ ){0,2}?(?:it|its|they|their|this|that|these|those|he|his|she|her|such|however|but|except"
    r"|unless|otherwise|only)\b",
    re.I,
)


def choose_facts(statement: str, matches: Sequence[Match], facts: Sequence[Fact], whole: bool) -> list[Fact]:
    """Return facts in the evidence's order, as many as there is room for. `matches` come best first."""
    position = {fact: at for at, fact in enumerate(facts)}
    room = MOST_ROOM * 3 // 2 if whole else min(ROOM + len(statement), MOST_ROOM)
    chosen: dict[Fact, None] = {}
    places: set[tuple[str, ...]] = set()

    def add(fact: Fact, limit: float) -> None:
        nonlocal room
        size = len(fact.text) + (0 if fact.place in places else len("".join(fact.place[-2:])))
        # A footnote is also written out in the cell that points to it.
        is_a_repeat = fact.is_prose and any(
            (fact.text, fact.place) == (old.text, old.place)
            or (old.name and f"({fact.text[2:-1].strip()}" in old.text)
            for old in chosen
        )
        if fact not in chosen and not is_a_repeat and (not chosen or size <= room + limit):
            chosen[fact], room = None, room - size
            places.add(fact.place)

    needed = list(covering(matches))
    for fact in needed:
        add(fact, ROOM / 2)
    for fact in needed[:2]:
        for companion in _companions(position[fact], facts):
            add(companion, ROOM / 4)
    for cell in _same_columns(list(chosen), position):
        add(cell, ROOM / 2)
    for match in matches:
        if (whole or match.score >= NEARLY_AS_GOOD * min(matches[0].score, 1)) and not match.fact.is_heading:
            add(match.fact, 0)
    # What room is left goes to the rest of the best fact's row or list.
    if len({fact.row for fact in chosen if fact.row}) < 2:
        anchor = next((match.fact for match in matches if match.fact.name), needed[0])
        for other in _beside(position[anchor], facts):
            add(other, -ROOM / 4)
    return sorted(chosen, key=position.__getitem__)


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
        sections.append(f"[{' > '.join(place)}] {said}" if place else f"[] {said}" if sections else said)
    return " ".join([f"{' > '.join(shared)}:", *sections] if shared else sections)


def _ended(fact: Fact) -> str:
    return fact.text if fact.text[-1:] in '.!?:"' else f"{fact.text}{';' if fact.name else '.'}"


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
    for following in facts[at + 1 : at + 2]:
        if (
            following.is_prose
            and following.group == facts[at].group
            and _LEANS_ON_PREVIOUS.match(following.text)
        ):
            yield following
    first = at
    while first > max(at - 2, 0) and facts[first].is_prose and _LEANS_ON_PREVIOUS.match(facts[first].text):
        first -= 1
        yield facts[first]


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
