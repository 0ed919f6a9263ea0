"""Write a DeBERTa-v3 classifier as an int8 ONNX graph, straight from its published weights.

You can skip this file: it only makes the judge fast, and spares users torch. Unlike a stock export, it
projects the relative positions once, here, and folds the tuned adapters into the weights.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from triage_swarm.gate._onnx import messages
from triage_swarm.gate._onnx.checkpoint import EPSILON, HEAD_SIZE, Checkpoint

# Seven bits, because CPUs without VNNI saturate when they add products of full bytes.
WEIGHT_RANGE = 63
LARGE_CONSTANT_BYTES = 2**16


class GraphWriter:
    """Each method adds nodes and returns the name of their result."""

    def __init__(self, checkpoint: Checkpoint, tuning: Mapping[str, NDArray[Any]], data: BinaryIO) -> None:
        """Large constants go straight to `data`, a file beside the graph, so that memory stays low."""
        self._data = data
        self._checkpoint, self._tuning = checkpoint, tuning
        self._nodes: list[bytes] = []
        self._constants: list[bytes] = []

    def model(self) -> bytes:
        """Return the graph. See `runtime.relative_positions` for its position inputs."""
        hidden = self.norm("embeddings", "deberta.embeddings.LayerNorm")
        for layer in range(self._checkpoint.layers):
            is_last = layer == self._checkpoint.layers - 1
            hidden = self.layer(hidden, f"deberta.encoder.layer.{layer}", is_last)
        pooled = self.op("Gelu", self.exact_dense(hidden, "pooler.dense"))
        self._nodes.append(messages.node("Identity", [self.exact_dense(pooled, "classifier")], "logits"))
        pairs: list[int | str] = [self._checkpoint.heads, "tokens", "tokens"]
        inputs = [
            messages.variable("embeddings", np.float32, ["tokens", self._checkpoint.width]),
            messages.variable("buckets", np.int64, ["buckets"]),
            messages.variable("query_to_key", np.int32, pairs),
            messages.variable("key_to_query", np.int32, pairs),
        ]
        output = messages.variable("logits", np.float32)
        graph = messages.graph("deberta", self._nodes, self._constants, inputs, output)
        return messages.model(graph, opsets={"": 20, "com.microsoft": 1})

    def layer(self, hidden: str, name: str, is_last: bool) -> str:
        attended = self.attention(hidden, f"{name}.attention.self")
        # Only the first token reaches the classifier.
        if is_last:
            hidden, attended = (self.op("Gather", each, np.array([0])) for each in (hidden, attended))
        hidden = self.op("Add", self.dense(attended, f"{name}.attention.output.dense"), hidden)
        hidden = self.norm(hidden, f"{name}.attention.output.LayerNorm")
        wide = self.op("Gelu", self.dense(hidden, f"{name}.intermediate.dense"))
        hidden = self.op("Add", self.dense(wide, f"{name}.output.dense"), hidden)
        return self.norm(hidden, f"{name}.output.LayerNorm")

    def attention(self, hidden: str, name: str) -> str:
        query, key, value = (
            self.split_heads(self.dense(hidden, f"{name}.{role}_proj")) for role in ("query", "key", "value")
        )
        by_content = self.against(query, key)
        by_key_position = self.position_scores(query, f"{name}.key_proj", "query_to_key")
        by_query_position = self.position_scores(key, f"{name}.query_proj", "key_to_query")
        scores = self.op(
            "Sum", by_content, by_key_position, self.op("Transpose", by_query_position, perm=[0, 2, 1])
        )
        mixed = self.op("MatMul", self.op("Softmax", scores, axis=-1), value)
        return self.op(
            "Reshape", self.op("Transpose", mixed, perm=[1, 0, 2]), np.array([-1, self._checkpoint.width])
        )

    def position_scores(self, content: str, projection: str, index: str) -> str:
        in_use = self.op("Gather", self._checkpoint.positions(projection), "buckets", axis=1)
        return self.op("GatherElements", self.against(content, in_use), index, axis=2)

    def against(self, left: str, right: str) -> str:
        scale = (3 * HEAD_SIZE) ** -0.5
        return self.op("FusedMatMul", left, right, transB=1, alpha=scale, domain="com.microsoft")

    def split_heads(self, hidden: str) -> str:
        return self.op(
            "Transpose",
            self.op("Reshape", hidden, np.array([-1, self._checkpoint.heads, HEAD_SIZE])),
            perm=[1, 0, 2],
        )

    def dense(self, hidden: str, name: str) -> str:
        matrix = self.weight(f"{name}.weight").T
        scale = np.abs(matrix).max(axis=0) / WEIGHT_RANGE
        rounded = np.rint(matrix / scale).astype(np.int8)
        # Each token is scaled by its own peak. A few have huge values, which would leave the rest no bits.
        peak = self.op("ReduceMax", self.op("Abs", hidden), np.array([1]))
        product = self.op(
            "DynamicQuantizeMatMul", self.op("Div", hidden, peak), rounded, scale, domain="com.microsoft"
        )
        return self.op("Add", self.op("Mul", product, peak), self.weight(f"{name}.bias"))

    def exact_dense(self, hidden: str, name: str) -> str:
        return self.op("Gemm", hidden, self.weight(f"{name}.weight"), self.weight(f"{name}.bias"), transB=1)

    def norm(self, hidden: str, name: str) -> str:
        scale, bias = self.weight(f"{name}.weight"), self.weight(f"{name}.bias")
        return self.op("LayerNormalization", hidden, scale, bias, epsilon=EPSILON)

    def weight(self, name: str) -> NDArray[np.float32]:
        """A tuned weight either replaces the published one, or adds the product of two thin matrices."""
        weight = np.asarray(self._tuning.get(name, self._checkpoint.weight(name)), np.float32)
        if f"{name}.up" not in self._tuning:
            return weight
        up, down = (np.asarray(self._tuning[f"{name}.{part}"], np.float32) for part in ("up", "down"))
        return weight + up @ down

    def op(self, kind: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        result = f"{kind}_{len(self._nodes)}"
        self._nodes.append(messages.node(kind, names, result, **attributes))
        return result

    def constant(self, array: NDArray[Any]) -> str:
        name, place = f"constant_{len(self._constants)}", None
        if array.nbytes >= LARGE_CONSTANT_BYTES:
            place = {
                "location": Path(self._data.name).name,
                "offset": self._data.tell(),
                "length": array.nbytes,
            }
            self._data.write(array.tobytes())
        self._constants.append(messages.tensor(name, array, place))
        return name
