"""Stand-ins for the two local models, to test what code does without them."""

import zlib

import numpy as np

from triage_swarm.evidence.embeddings import LocalEmbedder
from triage_swarm.gate import Gate, NliJudge
from triage_swarm.gate.statement_kinds import StatementKind
from triage_swarm.gate.words import stems


class Scripted:
    """A judge that believes everything, unless told otherwise. Only a question asserts nothing."""

    def __init__(self, answer=lambda evidence, statement: 1.0):
        self.answer, self.pairs = answer, []

    def score(self, pairs):
        asked = [pair for pair in pairs if pair[1] != StatementKind.ASSERTS_NOTHING]
        self.pairs += asked
        return [self.answer(*pair) if pair in asked else float(pair[0].endswith("?")) for pair in pairs]


class WordEmbedder:
    """Texts are as alike as the words that they share."""

    name = "words"

    def embed(self, texts):
        vectors = np.zeros((len(texts), 2**14))
        for row, text in enumerate(texts):
            vectors[row, [zlib.crc32(word.encode()) % 2**14 for word in stems(text)]] = 1
        return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1)


def gate_with(judge, store=None):
    return Gate(store, judge, embedder=WordEmbedder())


def believe_everything(monkeypatch):
    """Stand in for both models, where a command makes its own gate."""
    monkeypatch.setattr(NliJudge, "score", lambda _, pairs: Scripted().score(pairs))
    monkeypatch.setattr(LocalEmbedder, "embed", lambda _, texts: WordEmbedder().embed(texts))


def shown_to_the_judge(claim, evidence):
    """Return the passage that the judge is given, or None if code settled the claim."""
    judge = Scripted()
    gate_with(judge).check_text(claim, evidence)
    return judge.pairs[0][0] if judge.pairs else None
