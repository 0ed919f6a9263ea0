"""The default judge: local entailment models, run in int8 by ONNX Runtime."""

import hashlib
import math
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from triage_swarm.hub import HubModel
from triage_swarm.onnx_session import usable_cores

if TYPE_CHECKING:
    from triage_swarm.gate._onnx.runtime import Deberta

FILES = ("model.safetensors", "tokenizer.json", "config.json")
# Raise the number when _onnx/graph.py changes what it writes.
GRAPH_FORMAT = "int8-2"
# An untuned model was trained on strict logic, and doubts most fair paraphrases. These rescale its log-odds,
# so that a score of 0.5 is about where true and false claims are equally common.
CENTRE, SLOPE = -3.0, 0.5
# The large model is four times as slow, so it is asked only when the first one's log-odds are within DOUBT
# of 0. That margin shrinks as the pair gets longer, and is gone at LONGEST_DOUBTED characters.
DOUBT, LONGEST_DOUBTED = 3.0, 680
SECOND_OPINION_WEIGHT = 0.6


class JudgeModel(NamedTuple):
    """A published model, and the small additions to its weights that training/ made."""

    model: HubModel
    tuning: Path | None = None


BASE = JudgeModel(
    HubModel("MoritzLaurer/deberta-v3-base-zeroshot-v2.0", "8e7e5af5983a0ddb1a5b45a38b129ab69e2258e8", FILES),
    Path(__file__).with_name("tuning") / "base.npz",
)
LARGE = JudgeModel(
    HubModel(
        "MoritzLaurer/deberta-v3-large-zeroshot-v2.0", "cf44676c28ba7312e5c5f8f8d2c22b3e0c9cdae2", FILES
    ),
    Path(__file__).with_name("tuning") / "large.npz",
)

_loading = threading.Lock()


class NliJudge:
    """Loads on first use. Pairs are scored one to a core, unpadded, so none affects another's score.

    `model` names any DeBERTa-v3 entailment checkpoint on Hugging Face, which is used alone, as published.
    """

    def __init__(
        self, model: str | JudgeModel | None = None, revision: str = "main", second_opinion: bool = True
    ) -> None:
        if isinstance(model, JudgeModel):
            self._first = model
        else:
            self._first = JudgeModel(HubModel(model, revision, FILES)) if model else BASE
        self._second = LARGE if second_opinion and not model else None

    @cached_property
    def name(self) -> str:
        """Changes whenever the scores would."""
        second = (
            f" + {_name_of(self._second)}:{DOUBT},{SECOND_OPINION_WEIGHT},{LONGEST_DOUBTED}"
            if self._second
            else ""
        )
        return _name_of(self._first) + second

    def score(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        if pairs and self._second:
            _fetch(self._second.model)
        with ThreadPoolExecutor(usable_cores()) as pool:
            return [1 / (1 + math.exp(-odds)) for odds in pool.map(self._log_odds, pairs)]

    def _log_odds(self, pair: tuple[str, str]) -> float:
        first = _ask(self._first, pair)
        doubt = DOUBT * (1 - sum(map(len, pair)) / LONGEST_DOUBTED)
        if self._second is None or abs(first) >= doubt:
            return first
        return (1 - SECOND_OPINION_WEIGHT) * first + SECOND_OPINION_WEIGHT * _ask(self._second, pair)


def _ask(judge: JudgeModel, pair: tuple[str, str]) -> float:
    with _loading:
        model = _load(judge)
    log_odds = model.log_odds(pair)
    return log_odds if judge.tuning else SLOPE * (log_odds - CENTRE)


@cache
def _fetch(model: HubModel) -> None:
    """Download it with the first, so that no later verdict has to wait for it or fail."""
    model.fetch()


@cache
def _load(judge: JudgeModel) -> "Deberta":
    """Every judge in a process shares one copy of each model."""
    from triage_swarm.gate._onnx.runtime import Deberta

    return Deberta(judge.model, judge.tuning, _name_of(judge))


def _name_of(judge: JudgeModel) -> str:
    tuning = hashlib.sha256(judge.tuning.read_bytes()).hexdigest()[:8] if judge.tuning else "untuned"
    return f"{judge.model.repo}@{judge.model.revision[:8]}:{GRAPH_FORMAT}:{tuning}"
