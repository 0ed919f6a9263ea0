"""Turn texts into vectors, on this machine."""

import threading
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, Protocol

from triage_swarm.hub import HubModel
from triage_swarm.onnx_session import open_session, usable_cores

if TYPE_CHECKING:
    import numpy as np

FULL, EIGHT_BIT = "onnx/model.onnx", "onnx/model_quantized.onnx"
MODEL = HubModel(
    "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9", (FULL, EIGHT_BIT, "tokenizer.json")
)
DIMENSIONS = 384
MAX_TOKENS = 256
BATCH_TOKENS = 1024

_loading = threading.Lock()


class Embedder(Protocol):
    # Stored vectors are filed under this name, so it must change whenever they would.
    name: str

    def embed(self, texts: Sequence[str]) -> "np.ndarray":
        """Return one row of unit length for each text."""


class LocalEmbedder:
    """MiniLM in ONNX Runtime. It loads on first use, once in a process, and threads may share it."""

    name = f"{MODEL.repo}@{MODEL.revision[:12]}"
    _weights, _batch_tokens = FULL, BATCH_TOKENS

    def embed(self, texts: Sequence[str]) -> "np.ndarray":
        import numpy as np

        vectors = np.zeros((len(texts), DIMENSIONS), dtype=np.float32)
        if not texts:
            return vectors
        with _loading:
            tokenizer, session = _load(self._weights)
        tokens = [tokenizer.encode(_readable_start(text)).ids for text in texts]
        for rows in _batches([len(ids) for ids in tokens], self._batch_tokens):
            ids = np.zeros((len(rows), len(tokens[rows[-1]])), dtype=np.int64)
            mask = np.zeros_like(ids)
            for place, row in enumerate(rows):
                ids[place, : len(tokens[row])] = tokens[row]
                mask[place, : len(tokens[row])] = 1
            inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
            pooled = (session.run(None, inputs)[0] * mask[:, :, None]).sum(axis=1)
            vectors[rows] = pooled / np.linalg.norm(pooled, axis=1, keepdims=True)
        return vectors


class QuickEmbedder(LocalEmbedder):
    """The same model in 8 bits: over twice as fast, but its vectors differ by CPU, so they are not stored."""

    name = f"{LocalEmbedder.name}:int8"
    # One text at a time, since in 8 bits a vector would depend on the rest of its batch.
    _weights, _batch_tokens = EIGHT_BIT, 0


def _readable_start(text: str) -> str:
    """Spare the tokenizer what would be cut anyway, and the lone surrogates that it refuses."""
    return text[: MAX_TOKENS * 16].encode(errors="replace").decode()


def _batches(lengths: Sequence[int], most_tokens: int) -> Iterator[list[int]]:
    """Group rows of similar length, shortest first, so that little time goes on padding."""
    batch: list[int] = []
    for row in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[row] > most_tokens:
            yield batch
            batch = []
        batch.append(row)
    yield batch


@cache
def _load(weights: str) -> tuple[Any, Any]:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(MODEL.path("tokenizer.json")))
    tokenizer.enable_truncation(MAX_TOKENS)
    tokenizer.no_padding()
    return tokenizer, open_session(MODEL.path(weights), usable_cores() if weights == FULL else 1)
