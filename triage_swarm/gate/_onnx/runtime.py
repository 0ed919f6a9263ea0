"""Load a DeBERTa-v3 entailment model, and score one pair at a time."""

import hashlib
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from huggingface_hub import cached_assets_path
from numpy.typing import NDArray

from triage_swarm.gate._onnx.checkpoint import Checkpoint, distance_buckets
from triage_swarm.hub import HubModel
from triage_swarm.onnx_session import open_session

MAX_TOKENS = 1024
GRAPH = "graph.onnx"


class Deberta:
    def __init__(self, model: HubModel, tuning: Path | None, name: str) -> None:
        """The graph is written on first use, and kept under `name`."""
        self._checkpoint = Checkpoint(model)
        # The folder of a download is named for its revision, which a branch's name does not tell.
        identity = f"{name} {model.path('model.safetensors').parent.name}"
        folder = cached_assets_path("triage-swarm") / hashlib.sha256(identity.encode()).hexdigest()[:16]
        folder.mkdir(exist_ok=True)
        # The lock keeps two processes from writing it at once.
        with FileLock(folder / "lock"):
            if not (folder / GRAPH).exists():
                self._write_graph(folder, tuning)
        self._session = open_session(folder / GRAPH, threads=1)

    def log_odds(self, pair: tuple[str, str]) -> float:
        """Return the log-odds that the first text entails the second."""
        tokens = self._checkpoint.tokenizer.encode(*pair).ids
        if len(tokens) > MAX_TOKENS:
            raise ValueError(f"{len(tokens)} tokens are more than the {MAX_TOKENS} that the model can read")
        inputs = relative_positions(len(tokens), self._checkpoint.heads)
        logits = self._session.run(None, {"embeddings": self._checkpoint.embed(tokens), **inputs})[0][0]
        entailed = self._checkpoint.entailment_label
        return float(logits[entailed] - np.logaddexp.reduce(np.delete(logits, entailed)))

    def _write_graph(self, folder: Path, tuning: Path | None) -> None:
        from triage_swarm.gate._onnx.graph import GraphWriter

        with (folder / "weights").open("wb") as data:
            graph = GraphWriter(self._checkpoint, dict(np.load(tuning)) if tuning else {}, data).model()
        # Renamed into place last, so that a graph that exists is whole.
        (folder / "draft").write_bytes(graph)
        (folder / "draft").replace(folder / GRAPH)


def relative_positions(length: int, heads: int) -> dict[str, NDArray[Any]]:
    """Return the distance buckets that this length uses, and which of them each pair of tokens falls in."""
    buckets, slot = np.unique(distance_buckets(length), return_inverse=True)
    index = slot[np.subtract.outer(np.arange(length), np.arange(length)) + length - 1].astype(np.int32)
    return {
        "buckets": buckets,
        "query_to_key": np.tile(index, (heads, 1, 1)),
        "key_to_query": np.tile(index.T, (heads, 1, 1)),
    }
