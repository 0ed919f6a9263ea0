"""Search by meaning and by words together.

Chroma proposes the documents nearest in meaning, a word index proposes its own, and both lots are then
scored exactly. Chroma's search is approximate, so replay, which must find the same documents on every
machine, has no index location and scores every document instead.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from triage_swarm.evidence.embeddings import Embedder
from triage_swarm.evidence.lexical import TermIndex
from triage_swarm.evidence.vectors import Location, NearestTexts, stored_vectors

DECIMALS = 4
# Unit vectors scaled by this and rounded have whole dot products under 2**24. Those are exact in
# float32, in whichever order a CPU adds them up.
SCALE = 4000
QUERIES_AT_ONCE = 128
# How many documents Chroma and the word index each propose for a query, beyond the number wanted.
SPARE_CANDIDATES = 100


class Hit(NamedTuple):
    id: str
    # The mean of `cosine` and the word overlap.
    score: float
    cosine: float


class EmbeddedTexts:
    """The vectors of some texts, as whole numbers, so that their cosines are the same on every CPU."""

    def __init__(self, texts: Sequence[str], embedder: Embedder, location: Location = None) -> None:
        self.vectors = np.rint(stored_vectors(texts, embedder, location) * SCALE)

    def cosines(self, queries: "EmbeddedTexts") -> Iterator[np.ndarray]:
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
        self._vectors = EmbeddedTexts(texts, embedder, location).vectors
        self._terms = TermIndex(texts)
        self._chroma = NearestTexts(texts, self._vectors / SCALE, embedder, location) if location else None

    def search(self, queries: Sequence[str], top: int) -> list[list[Hit]]:
        """Return the `top` documents for each query, best first; equal scores go by id."""
        if not self._ids or not queries:
            return [[] for _ in queries]
        vectors = EmbeddedTexts(queries, self._embedder, self._location).vectors
        nearest: Sequence[Iterable[int]]
        if self._chroma:
            nearest = self._chroma.rows_near(vectors / SCALE, top + SPARE_CANDIDATES)
        else:
            nearest = [range(len(self._ids))] * len(queries)
        return [
            self._rank(query, vector, rows, top)
            for query, vector, rows in zip(queries, vectors, nearest, strict=True)
        ]

    def _rank(self, query: str, vector: np.ndarray, nearest: Iterable[int], top: int) -> list[Hit]:
        overlaps = self._terms.cosines(query)
        rows = sorted({*nearest, *best_rows(overlaps, top + SPARE_CANDIDATES)})
        cosines = (self._vectors[rows] @ vector).astype(np.float64) / SCALE**2
        scores = ((cosines.clip(0, 1) + overlaps[rows]) / 2).round(DECIMALS)
        return [
            Hit(self._ids[rows[place]], float(scores[place]), round(float(cosines[place]), DECIMALS))
            for place in best_rows(scores, top)
        ]


def best_rows(scores: np.ndarray, top: int) -> list[int]:
    """Return the places of the `top` highest scores, best first; of equal ones, the earlier."""
    top = min(top, len(scores))
    if top <= 0:
        return []
    rows = np.flatnonzero(scores >= np.partition(scores, -top)[-top])
    return [int(row) for row in rows[np.argsort(-scores[rows], kind="stable")[:top]]]
