"""Load a DeBERTa-v3 entailment model, and score one pair at a time."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from huggingface_hub import cached_assets_path
from numpy.typing import NDArray
from tokenizers import Tokenizer

from triage_swarm.hub import HubModel
from triage_swarm.onnx_session import open_session

MAX_TOKENS = 1024


class Deberta:
    def __init__(self, model: HubModel, graph_format: str) -> None:
        weights = map_weights(model.path("model.safetensors"))
        self._embeddings = weights["deberta.embeddings.word_embeddings.weight"]
        self._tokenizer = Tokenizer.from_file(str(model.path("tokenizer.json")))
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        # Otherwise "[SEP]" typed in a ticket would end the evidence early.
        self._tokenizer.encode_special_tokens = True
        self._session = open_session(_graph_file(weights, f"{model.revision}-{graph_format}.onnx"), threads=1)

    def log_odds(self, pair: tuple[str, str]) -> float:
        """Return the log-odds that the first text entails the second."""
        tokens = self._tokenizer.encode(*pair).ids
        if len(tokens) > MAX_TOKENS:
            raise ValueError(f"{len(tokens)} tokens are more than the {MAX_TOKENS} that the model can read")
        inputs = {
            "embeddings": self._embeddings[tokens].astype(np.float32),
            **relative_positions(len(tokens)),
        }
        entailed, not_entailed = self._session.run(None, inputs)[0][0]
        return float(entailed - not_entailed)


def relative_positions(length: int) -> dict[str, NDArray[Any]]:
    """Return the distance buckets that this length uses, and which of them each pair of tokens falls in."""
    distance = np.arange(1 - length, length)
    far = np.ceil(np.log(np.maximum(abs(distance), 128) / 128) / np.log(511 / 128) * 127) + 128
    bucket = np.where(abs(distance) <= 128, distance, np.sign(distance) * far).astype(np.int64)
    buckets, slot = np.unique(np.clip(bucket + 256, 0, 511), return_inverse=True)
    index = slot[np.subtract.outer(np.arange(length), np.arange(length)) + length - 1].astype(np.int32)
    per_head = (12, 1, 1)
    return {
        "buckets": buckets,
        "query_to_key": np.tile(index, per_head),
        "key_to_query": np.tile(index.T, per_head),
    }


def map_weights(path: Path) -> dict[str, NDArray[np.float16]]:
    """Map a safetensors file, so that only the embedding rows in use take up memory."""
    raw = np.memmap(path, mode="r")
    start = 8 + int.from_bytes(raw[:8].tobytes(), "little")
    return {
        name: raw[start:][slice(*entry["data_offsets"])].view(np.float16).reshape(entry["shape"])
        for name, entry in json.loads(raw[8:start].tobytes()).items()
        if entry.get("dtype") == "F16"
    }


def _graph_file(weights: dict[str, NDArray[np.float16]], name: str) -> Path:
    path = cached_assets_path("triage-swarm") / name
    if not path.exists():
        from triage_swarm.gate.model.graph import GraphWriter

        # Renamed into place, so that another process never loads half a file.
        with TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder, path.name)
            draft.write_bytes(GraphWriter(weights).model())
            draft.replace(path)
    return path
