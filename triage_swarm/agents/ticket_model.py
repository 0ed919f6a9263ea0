"""The local model behind the ticket judge: a tuned entailment model, steadied by sentence embeddings."""

import math
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from triage_swarm.agents.questions import Question, compared_texts
from triage_swarm.evidence.embeddings import LocalEmbedder
from triage_swarm.gate.nli import LARGE, JudgeModel, NliJudge

# The tuned model errs most on records that are far from the ticket's subject. So its odds are lowered where
# the two texts' cosine is under that of a usual true match, and raised where it is over.
COSINE_WEIGHT, USUAL_COSINE = 7, 0.48


class TicketModel:
    def __init__(self) -> None:
        self._tuned = NliJudge(JudgeModel(LARGE.model, Path(__file__).with_name("ticket_judge.npz")))
        self._embedder = LocalEmbedder()

    @cached_property
    def name(self) -> str:
        """Changes whenever the scores would."""
        return f"{self._tuned.name} + {self._embedder.name}:{COSINE_WEIGHT},{USUAL_COSINE}"

    def score(self, pairs: Sequence[Question]) -> list[float]:
        compared = [compared_texts(pair) for pair in pairs]
        texts = list(dict.fromkeys(text for both in compared if both for text in both))
        vectors = dict(zip(texts, self._embedder.embed(texts), strict=True))
        scores = self._tuned.score(pairs)
        for place, both in enumerate(compared):
            if both:
                ticket, record = both
                cosine = float(vectors[ticket] @ vectors[record])
                weighted = scores[place] * math.exp(COSINE_WEIGHT * (cosine - USUAL_COSINE))
                scores[place] = weighted / (weighted + 1 - scores[place])
        return scores
