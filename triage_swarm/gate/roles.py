"""Catch a statement that has all the right pieces in the wrong places."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations, product

from triage_swarm.gate.amounts import UNITS, Amount
from triage_swarm.gate.claims import Blocked
from triage_swarm.gate.words import FUNCTION_WORDS, shorten, stem, stems

_PHRASE = r"(?:[^\s,;()]+(?:\(\S*\))? ){0,4}?[^\s,;()]+(?:\(\S*\))?"
_END = r"(?=[,;()]|\.(?:\s|$)|$| (?:for|in|on|when|and|as|so|to|because|which|that|rather|instead)\b)"
_OLD, _NEW = rf"(?P<old>{_PHRASE})", rf"(?P<new>{_PHRASE})"
_CHANGES = [
    re.compile(rf"(?<![^\s(]){pattern}{_END}", re.IGNORECASE)
    for pattern in (
        rf"from {_OLD},? (?:over |up |down )?(?:to|into) {_NEW}",
        rf"(?:to )?{_NEW},? \(?"
        rf"(?:instead of|rather than|in place of|up from|down from|replaces|previously) {_OLD}",
        rf"to {_NEW},? \(?from {_OLD}",
        rf"(?:renam|chang|mov|convert|switch)(?:e|es|ed|ing|s)? (?!from){_OLD} to {_NEW}",
        rf"(?:replac|swapp?)(?:e|es|ed|ing|s)? {_OLD} (?:with|by|for) {_NEW}",
        rf"{_OLD},? (?:(?:is|are|was|were|has been|have been) )?"
        rf"(?:now(?: called| named)?|becomes|became|->|renamed(?: to)?"
        rf"|(?:replaced|superseded) (?:by|with)|(?:\w+ed )?in favou?r of) {_NEW}",
    )
]
# A comma or an "and" between a word and a figure counts as this many words of distance.
BREAK_DISTANCE = 4


def check_direction(statement: str, evidence: str) -> None:
    """Block "from A to B" when the evidence goes from B to A."""
    stated = list(_changes(statement))
    pairs = list(product(stated, _changes(evidence))) if stated else []
    if any(old & was and new & now for (old, new, _), (was, now, _) in pairs):
        return
    for (old, new, _), (was, now, wording) in pairs:
        if old & now and new & was:
            raise Blocked("binds", f"the evidence has the change the other way round: {shorten(wording)}")


def check_referents(statement: str, evidence: str, bound: Sequence[tuple[Amount, Amount]]) -> None:
    """Block two figures that have each taken the other's place."""
    for (first, first_source), (second, second_source) in combinations(bound, 2):
        if first.value == second.value or first.measure != second.measure:
            continue
        stated = _nearer(statement, first, second)
        known = _nearer(evidence, first_source, second_source)
        shared = stated.keys() & known.keys()
        crossed = [stated[word] for word in shared if stated[word] != known[word]]
        if len(set(crossed)) == 2 and len(crossed) * 2 > len(shared):
            one, other = (statement[each.start : each.end] for each in (first, second))
            raise Blocked("binds", f"the evidence has {one} and {other} the other way round")


def _changes(text: str) -> Iterator[tuple[frozenset[str], frozenset[str], str]]:
    for pattern in _CHANGES:
        for match in pattern.finditer(text):
            old, new = stems(match["old"]), stems(match["new"])
            yield old - new, new - old, match[0]


def _nearer(text: str, first: Amount, second: Amount) -> dict[str, bool]:
    """For each word close to one of the two figures, say whether that is the first."""
    distances = [_distances(text, figure) for figure in (first, second)]
    far = 3 * BREAK_DISTANCE
    gaps = {
        word: distances[1].get(word, far) - distances[0].get(word, far)
        for word in distances[0] | distances[1]
    }
    return {word: gap > 0 for word, gap in gaps.items() if abs(gap) > 1}


def _distances(text: str, figure: Amount) -> dict[str, int]:
    before = re.findall(r"[a-z]+|\d+|[,;.] ", text[max(0, figure.start - 80) : figure.start].lower())
    after = re.findall(r"[a-z]+|\d+|[,;.] ", text[figure.end : figure.end + 80].lower())
    nearest: dict[str, int] = {}
    for side in (before[::-1], after):
        distance = 0
        for word in side:
            distance += BREAK_DISTANCE if word in {"and", "but", "while"} or word.endswith(" ") else 1
            says_what = word.isalpha() and word not in FUNCTION_WORDS and word not in UNITS
            if says_what and distance <= 2 * BREAK_DISTANCE:
                nearest[stem(word)] = min(distance, nearest.get(stem(word), distance))
    return nearest
