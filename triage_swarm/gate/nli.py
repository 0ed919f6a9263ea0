"""The default judge: a local entailment model, run in int8 by ONNX Runtime."""

import math
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

from triage_swarm.hub import HubModel
from triage_swarm.onnx_session import usable_cores

if TYPE_CHECKING:
    from triage_swarm.gate.model.runtime import Deberta

MODEL = HubModel(
    "MoritzLaurer/deberta-v3-base-zeroshot-v2.0",
    "8e7e5af5983a0ddb1a5b45a38b129ab69e2258e8",
    ("model.safetensors", "tokenizer.json"),
)
# Raise the number when model/graph.py changes what it writes.
GRAPH_FORMAT = "int8-1"
# The model was trained on strict logic, and doubts most fair paraphrases. These rescale its log-odds, so
# that a score of 0.5 is about where true and false claims are equally common.
CENTRE, SLOPE = -3.0, 0.5


class NliJudge:
    """Loads on first use. Pairs are scored one to a core, unpadded, so none affects another's score."""

    name = f"{MODEL.repo}@{MODEL.revision[:8]}:{GRAPH_FORMAT}:{CENTRE},{SLOPE}"

    def __init__(self) -> None:
        self._loading = threading.Lock()
        self._model: Deberta | None = None

    def score(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        if not pairs:
            return []
        from triage_swarm.gate.model.runtime import Deberta

        with self._loading:
            self._model = self._model or Deberta(MODEL, GRAPH_FORMAT)
        with ThreadPoolExecutor(usable_cores()) as pool:
            return [
                1 / (1 + math.exp(SLOPE * (CENTRE - odds))) for odds in pool.map(self._model.log_odds, pairs)
            ]
