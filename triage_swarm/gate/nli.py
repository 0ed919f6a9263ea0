"""The default judge: a local entailment model, run in int8 by ONNX Runtime."""

import os
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

from triage_swarm.hub import HubModel

if TYPE_CHECKING:
    from triage_swarm.gate.model.runtime import Deberta

MODEL = HubModel(
    "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
    "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
    ("model.safetensors", "tokenizer.json"),
)
# Raise the number when model/graph.py changes what it writes.
GRAPH_FORMAT = "int8-1"


class NliJudge:
    """Loads on first use. Pairs are scored one to a core, unpadded, so none affects another's score."""

    name = f"{MODEL.repo}@{MODEL.revision[:8]}:{GRAPH_FORMAT}"

    def __init__(self) -> None:
        self._loading = threading.Lock()
        self._model: Deberta | None = None

    def score(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        if not pairs:
            return []
        from triage_swarm.gate.model.runtime import Deberta

        with self._loading:
            self._model = self._model or Deberta(MODEL, GRAPH_FORMAT)
        with ThreadPoolExecutor(_usable_cores()) as pool:
            return list(pool.map(self._model.entailment, pairs))


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
