"""Find the facts that a statement is about, by their words and by their meaning.

A fact is scored against the statement alone, and one that scores too low is never shown to the judge. So
adding irrelevant text to the evidence changes nothing.
"""

import math
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from triage_swarm.gate.facts import Fact
from triage_swarm.gate.figures import figure_keys
from triage_swarm.gate.words import stems

if TYPE_CHECKING:
    import numpy as np

    from triage_swarm.evidence.embeddings import Embedder

# Of long evidence, only this many characters are compared by meaning: the closest in words, and what is
# near them.
COMPARED_CHARACTERS = 1400
# A word counts for this much when it is only in a fact's headings, or only in the statement's context.
PLACE_WEIGHT = 0.6
CONTEXT_WEIGHT = 0.35
# A fact is related if it reaches either: its cosine, or its share of the statement's words.
RELATED_MEANING = 0.22
RELATED_WORDS = 0.25
FEW_FACTS = 2000
REMEMBERED_VECTORS = 20_000


class Match(NamedTuple):
    fact: Fact
    # The words and figures that it shares with the statement, each with its weight.
    shared: dict[str, float]
    score: float


class Search:
    """Without an embedder, it goes by words alone."""

    def __init__(self, embedder: "Embedder | None") -> None:
        self._embedder = embedder
        self._vectors: dict[str, np.ndarray] = {}

    def related(self, statement: str, context: str, facts: Sequence[Fact], read_whole: bool) -> list[Match]:
        """Return the related facts, best first. A short record that was cited is related as a whole."""
        matches = _by_words(statement, context, facts)
        if read_whole or len(facts) <= 1:
            return sorted(matches, key=lambda match: -match.score)
        candidates = _candidates(matches)
        if self._embedder is None:
            return sorted(candidates, key=lambda match: -match.score)
        cosines = self._cosines(self._embedder, statement, [match.fact for match in candidates])
        related = [
            match._replace(score=match.score + cosine)
            for match, cosine in zip(candidates, cosines, strict=True)
            if _is_related(match, cosine)
        ]
        return sorted(related, key=lambda match: -match.score)

    def _cosines(self, embedder: "Embedder", statement: str, facts: Sequence[Fact]) -> list[float]:
        texts = [statement, *(fact.text if fact.is_prose else _with_heading(fact) for fact in facts)]
        if len(self._vectors) > REMEMBERED_VECTORS:
            self._vectors = {}
        vectors = self._vectors
        new = [text for text in dict.fromkeys(texts) if text not in vectors]
        vectors.update(zip(new, embedder.embed(new), strict=True))
        return [round(float(vectors[text] @ vectors[statement]), 3) for text in texts[1:]]


def _by_words(statement: str, context: str, facts: Sequence[Fact]) -> list[Match]:
    figures = figure_keys(statement)
    wanted = dict.fromkeys(stems(context), CONTEXT_WEIGHT)
    wanted |= dict.fromkeys(stems(statement) | figures, 1.0)
    found = []
    for fact in facts:
        shared = dict.fromkeys(wanted.keys() & stems(" ".join(fact.place)), PLACE_WEIGHT)
        own = wanted.keys() & fact.stems
        # Reading figures is slow, so it is kept for facts that may matter.
        if figures and (own or shared or (fact.name and len(facts) <= FEW_FACTS)):
            own |= figures & fact.figures
        found.append(shared | dict.fromkeys(own, 1.0))
    spread = Counter(term for shared in found for term in shared)
    weight = {term: value / (1 + math.log(max(spread[term], 1))) for term, value in wanted.items()}
    # Words that the evidence never uses would only dilute the others.
    total = math.fsum(value if term in spread else value / 3 for term, value in weight.items()) or 1
    shares = [{term: part * weight[term] / total for term, part in shared.items()} for shared in found]
    return [
        Match(fact, shared, math.fsum(shared.values())) for fact, shared in zip(facts, shares, strict=True)
    ]


def _candidates(matches: Sequence[Match]) -> list[Match]:
    """The best fact for each word comes first, so that a rare word is not crowded out."""
    ranked = sorted(range(len(matches)), key=lambda at: -matches[at].score)
    best_for: dict[str, int] = {}
    for at in ranked:
        for term in matches[at].shared:
            best_for.setdefault(term, at)
    sharing = [at for at in ranked if matches[at].shared]
    near = [at + step for at in ranked[:3] for step in (1, -1) if 0 <= at + step < len(matches)]
    others = sorted(ranked[len(sharing) :], key=lambda at: abs(at - ranked[0]))
    chosen, room = [], COMPARED_CHARACTERS
    for at in dict.fromkeys([*ranked[:1], *best_for.values(), *sharing[:5], *near, *sharing, *others]):
        chosen.append(matches[at])
        if (room := room - len(matches[at].fact.text)) < 0:
            break
    return chosen


def _is_related(match: Match, cosine: float) -> bool:
    figures = [term for term in match.shared if term[0] in "=0123456789"]
    # A cell has few words to go by, so one in common is enough. In a sentence, a figure may be chance.
    if (match.fact.name and match.shared) or (figures and len(match.shared) > len(figures) + 1):
        return True
    if figures and len(figures) == len(match.shared) and match.fact.is_prose:
        return cosine >= 2 * RELATED_MEANING
    return cosine >= RELATED_MEANING or match.score >= RELATED_WORDS


def _with_heading(fact: Fact) -> str:
    return " ".join((*fact.place[-1:], fact.text))
