"""Search by meaning and by words together.

What is found ends up in prompts, and prompts are replayed from cassettes. Chroma's approximate search
differs from one build of an index to the next, so its vectors are compared exactly instead.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from triage_swarm.evidence.embeddings import Embedder
from triage_swarm.evidence.lexical import TermIndex
from triage_swarm.evidence.vectors import Location, default_location, stored_vectors

__all__ = ["Hit", "Index", "Meanings", "best_rows", "default_location"]

DECIMALS = 4
# Unit vectors scaled by this and rounded have whole dot products under 2**24. Those are exact in
# float32, in whichever order a CPU adds them up.
SCALE = 4000
QUERIES_AT_ONCE = 128


class Hit(NamedTuple):
    id: str
    # The mean of `cosine` and the word overlap.
    score: float
    cosine: float


class Meanings:
    """The vectors of some texts, as whole numbers."""

    def __init__(self, texts: Sequence[str], embedder: Embedder, location: Location = None) -> None:
        self.vectors = np.rint(stored_vectors(texts, embedder, location) * SCALE)

    def cosines(self, queries: "Meanings") -> Iterator[np.ndarray]:
        """Yield, for each of `queries`, its similarity to each of these texts."""
        for start in range(0, len(queries.vectors), QUERIES_AT_ONCE):
            for products in queries.vectors[start : start + QUERIES_AT_ONCE] @ self.vectors.T:
                yield products.astype(np.float64) / SCALE**2


class Index:
    """Documents to search. `location` is None for memory, a folder, or the URL of a Chroma server."""

    def __init__(self, documents: Mapping[str, str], embedder: Embedder, location: Location = None) -> None:
        self._ids = sorted(documents)
        self._embedder, self._location = embedder, location
        texts = [documents[name] for name in self._ids]
        self._meanings = Meanings(texts, embedder, location)
        self._terms = TermIndex(texts)

    def search(self, queries: Sequence[str], top: int) -> list[list[Hit]]:
        """Return the `top` documents for each query, best first; equal scores go by id."""
        if not self._ids:
            return [[] for _ in queries]
        asked = Meanings(queries, self._embedder, self._location)
        results = []
        for query, cosines in zip(queries, self._meanings.cosines(asked), strict=True):
            scores = ((cosines.clip(0, 1) + self._terms.cosines(query)) / 2).round(DECIMALS)
            results.append(
                [
                    Hit(self._ids[row], float(scores[row]), round(float(cosines[row]), DECIMALS))
                    for row in best_rows(scores, top)
                ]
            )
        return results


def best_rows(scores: np.ndarray, top: int) -> list[int]:
    """Return the places of the `top` highest scores, best first; of equal ones, the earlier."""
    top = min(top, len(scores))
    if top <= 0:
        return []
    rows = np.flatnonzero(scores >= np.partition(scores, -top)[-top])
    return [int(row) for row in rows[np.argsort(-scores[rows], kind="stable")[:top]]]
