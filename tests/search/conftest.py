import re
import zlib

import numpy as np
import pytest


class WordEmbedder:
    """A stand-in for the model: texts are as alike as their sets of words."""

    def __init__(self, name="words"):
        self.name = name
        self.seen = []

    def embed(self, texts):
        self.seen += texts
        vectors = np.full((len(texts), 512), 1e-6)
        for row, text in enumerate(texts):
            vectors[row, [zlib.crc32(word.encode()) % 512 for word in re.findall(r"\w+", text.lower())]] = 1
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


@pytest.fixture(scope="session")
def new_embedder():
    return WordEmbedder


@pytest.fixture
def embedder():
    return WordEmbedder()
