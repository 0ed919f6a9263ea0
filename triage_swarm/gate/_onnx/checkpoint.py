"""A DeBERTa-v3 classifier's published weights, read without torch."""

import json
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from triage_swarm.errors import UserError
from triage_swarm.hub import HubModel

HEAD_SIZE = 64
EPSILON = 1e-7
_TYPES = {"F16": np.float16, "F32": np.float32}
_V3 = {"model_type": "deberta-v2", "position_buckets": 256, "share_att_key": True}


class Checkpoint:
    def __init__(self, model: HubModel) -> None:
        config = json.loads(model.path("config.json").read_bytes())
        if not _V3.items() <= config.items() or config.get("conv_kernel_size"):
            raise UserError(f"{model.repo} is not a DeBERTa-v3 model")
        labels = {name.lower(): int(number) for number, name in config.get("id2label", {}).items()}
        if "entailment" not in labels:
            raise UserError(f"{model.repo} is not an entailment model: it has no label 'entailment'")
        self.entailment_label = labels["entailment"]
        self.layers: int = config["num_hidden_layers"]
        self.width: int = config["hidden_size"]
        self.heads = self.width // HEAD_SIZE

        self.tokenizer = Tokenizer.from_file(str(model.path("tokenizer.json")))
        self.tokenizer.no_truncation()
        self.tokenizer.no_padding()
        # Otherwise "[SEP]" typed in a ticket would end the evidence early.
        self.tokenizer.encode_special_tokens = True

        self._file = model.path("model.safetensors")
        with self._file.open("rb") as file:
            header = file.read(int.from_bytes(file.read(8), "little"))
        self._start, self._entries = 8 + len(header), json.loads(header)
        if self._entries.get("classifier.weight", {}).get("dtype") not in _TYPES:
            raise UserError(f"{model.repo} has no classifier in 16-bit or 32-bit floats")
        self._embeddings = self._mapped("deberta.embeddings.word_embeddings.weight")

    def weight(self, name: str) -> NDArray[np.float32]:
        return np.array(self._mapped(name), np.float32)

    def embed(self, tokens: list[int]) -> NDArray[np.float32]:
        return np.asarray(self._embeddings[tokens], np.float32)

    def _mapped(self, name: str) -> NDArray[Any]:
        """Only the rows in use take up memory, and only for as long as the map is kept."""
        entry = self._entries[name]
        offset = self._start + entry["data_offsets"][0]
        return np.memmap(self._file, _TYPES[entry["dtype"]], "r", offset, tuple(entry["shape"]))

    def positions(self, projection: str) -> NDArray[Any]:
        """Return what a layer makes of each distance between two tokens: heads, buckets, head size."""
        table = self.weight("deberta.encoder.rel_embeddings.weight")
        table = (table - table.mean(1, keepdims=True)) / np.sqrt(table.var(1, keepdims=True) + EPSILON)
        table = table * self.weight("deberta.encoder.LayerNorm.weight")
        table = table + self.weight("deberta.encoder.LayerNorm.bias")
        table = table @ self.weight(f"{projection}.weight").T + self.weight(f"{projection}.bias")
        return np.ascontiguousarray(table.reshape(-1, self.heads, HEAD_SIZE).transpose(1, 0, 2))


def distance_buckets(length: int) -> NDArray[np.int64]:
    """Return the bucket of each distance from 1 - length to length - 1. Far distances share buckets."""
    distance = np.arange(1 - length, length)
    far = np.ceil(np.log(np.maximum(abs(distance), 128) / 128) / np.log(511 / 128) * 127) + 128
    bucket = np.where(abs(distance) <= 128, distance, np.sign(distance) * far)
    return np.asarray(np.clip(bucket + 256, 0, 511), np.int64)
