"""Word overlap: the TF-IDF cosine, which finds the error codes and names that an embedding blurs."""

import re
from array import array
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

_TOKEN = re.compile(r"\d+(?:\.\d+)+|\w{1,60}")
_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|(?<!s)s|e)$")
_UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3040-\u9fff\uac00-\ud7af]")
_STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        "a an and any are as at be been but by can could do does for from had has have i if in into is it "
        "its me my of on or our please s should so t that the their then there these they this to us was "
        "we were what when which while will with would you your",
    )
)


def search_terms(text: str) -> list[str]:
    """Return what an index files a text under, in any language. `scrollToIndex` counts whole and in parts.

    Only the commonest endings are cut. The gate, which compares English sentences, uses a real stemmer.
    """
    return [term for token in _TOKEN.findall(text) for term in _terms(token)]


@lru_cache(maxsize=2**16)
def _terms(token: str) -> tuple[str, ...]:
    if _UNSPACED.search(token):
        return tuple(token[start : start + 2] for start in range(max(1, len(token) - 1)))
    parts = _PART.findall(token) if token.isascii() and "." not in token else []
    found = [token.casefold()]
    if len(parts) > 1:
        found += [part.casefold() for part in parts]
    return tuple(_ENDING.sub("", word) for word in found if word not in _STOP_WORDS)


class TermIndex:
    """An inverted index. It sums in a fixed order, so every machine gets the same scores."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._numbers: dict[str, int] = {}
        terms, counts, sizes = array("i"), array("i"), []
        for text in texts:
            counted = Counter(search_terms(text))
            terms.extend([self._numbers.setdefault(term, len(self._numbers)) for term in counted])
            counts.extend(counted.values())
            sizes.append(len(counted))
        self._size = len(sizes)
        spread = np.bincount(terms, minlength=len(self._numbers))
        # The last entry is for a term that no text has.
        self._rarity = np.log((self._size + 2) / (np.append(spread, 0) + 1))
        rows = np.repeat(np.arange(self._size, dtype=np.int32), sizes)
        weights = (1 + np.log(counts)) * self._rarity[terms]
        weights /= np.sqrt(np.bincount(rows, weights**2))[rows]
        by_term = np.argsort(terms, kind="stable")
        self._rows, self._weights = rows[by_term], weights[by_term]
        self._starts = np.append(0, np.cumsum(spread))

    def weigh(self, text: str) -> dict[str, float]:
        """Return the terms of `text` as a vector of unit length."""
        counted = Counter(search_terms(text))
        rarity = self._rarity[[self._numbers.get(term, -1) for term in counted]]
        weights = (1 + np.log(list(counted.values()))) * rarity
        return dict(zip(counted, (weights / np.sqrt((weights**2).sum())).tolist(), strict=True))

    def cosines(self, query: str) -> np.ndarray:
        """Return the similarity of `query` to each text, from 0 to 1."""
        scores = np.zeros(self._size)
        for term, weight in self.weigh(query).items():
            if (number := self._numbers.get(term)) is not None:
                span = slice(self._starts[number], self._starts[number + 1])
                np.add.at(scores, self._rows[span], weight * self._weights[span])
        return scores
