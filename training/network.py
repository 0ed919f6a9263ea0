"""DeBERTa-v3 in torch with low-rank adapters, written to train quickly on a CPU.

It computes what triage_swarm/gate/_onnx/graph.py does, and has a second head that marks unsupported words.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from triage_swarm.gate._onnx.checkpoint import HEAD_SIZE, Checkpoint, distance_buckets

RANK = 16
FAST = torch.bfloat16


def frozen(checkpoint: Checkpoint, name: str) -> Tensor:
    return torch.tensor(checkpoint.weight(name))


class Dense(nn.Module):
    """A frozen layer, plus `up @ down` where it is tuned."""

    def __init__(self, checkpoint: Checkpoint, name: str, tuned: bool) -> None:
        super().__init__()
        self.name, self.tuned = name, tuned
        self.matrix = frozen(checkpoint, f"{name}.weight").to(FAST)
        self.bias = frozen(checkpoint, f"{name}.bias").to(FAST)
        outputs, inputs = self.matrix.shape
        if tuned:
            self.down = nn.Parameter(torch.randn(RANK, inputs) / inputs**0.5)
            self.up = nn.Parameter(torch.zeros(outputs, RANK))

    def forward(self, hidden: Tensor) -> Tensor:
        rows = hidden.to(FAST).flatten(0, -2)
        result = functional.linear(rows, self.matrix, self.bias)
        if self.tuned:
            result = result.addmm_(rows @ self.down.to(FAST).T, self.up.to(FAST).T)
        return result.unflatten(0, hidden.shape[:-1])


class Norm:
    def __init__(self, checkpoint: Checkpoint, name: str) -> None:
        self.scale, self.bias = frozen(checkpoint, f"{name}.weight"), frozen(checkpoint, f"{name}.bias")

    def __call__(self, hidden: Tensor) -> Tensor:
        return functional.layer_norm(hidden, self.scale.shape, self.scale, self.bias, 1e-7)


class Layer(nn.Module):
    def __init__(self, checkpoint: Checkpoint, number: int, tuned: bool) -> None:
        super().__init__()
        name = f"deberta.encoder.layer.{number}"
        self.query, self.key, self.value = (
            Dense(checkpoint, f"{name}.attention.self.{role}_proj", tuned)
            for role in ("query", "key", "value")
        )
        self.mix = Dense(checkpoint, f"{name}.attention.output.dense", tuned)
        self.widen = Dense(checkpoint, f"{name}.intermediate.dense", tuned)
        self.narrow = Dense(checkpoint, f"{name}.output.dense", tuned)
        self.first_norm = Norm(checkpoint, f"{name}.attention.output.LayerNorm")
        self.second_norm = Norm(checkpoint, f"{name}.output.LayerNorm")
        # Adapters change how words are projected, and leave positions as they were.
        self.key_positions, self.query_positions = (
            torch.tensor(checkpoint.positions(f"{name}.attention.self.{role}_proj")).to(FAST)
            for role in ("key", "query")
        )

    def forward(self, hidden: Tensor, buckets: Tensor, padding: Tensor) -> Tensor:
        fast = hidden.to(FAST)
        query, key, value = (split_heads(dense(fast)) for dense in (self.query, self.key, self.value))
        query = query * (3 * HEAD_SIZE) ** -0.5
        scores = query @ key.mT + padding
        scores += by_distance(query, self.key_positions[:, buckets.flip(0)])
        scores += by_distance(key, self.query_positions[:, buckets] * (3 * HEAD_SIZE) ** -0.5).mT
        attended = (scores.softmax(-1) @ value).permute(1, 2, 0, 3).flatten(2)
        hidden = self.first_norm(hidden + self.mix(attended))
        return self.second_norm(hidden + self.narrow(functional.gelu(self.widen(hidden))))


def split_heads(hidden: Tensor) -> Tensor:
    return hidden.unflatten(2, (-1, HEAD_SIZE)).permute(2, 0, 1, 3).contiguous()


def by_distance(content: Tensor, positions: Tensor) -> Tensor:
    """Score each token against each distance, then slide the rows so that a column is a token again."""
    heads, batch, length, _ = content.shape
    scores = (content.flatten(1, 2) @ positions.mT).view(heads, batch, -1)
    slid = scores[:, :, length - 1 : -1].unflatten(2, (length, 2 * length - 2))
    return slid[..., :length]


class Network(nn.Module):
    def __init__(self, checkpoint: Checkpoint, first_tuned_layer: int) -> None:
        super().__init__()
        self.embeddings = frozen(checkpoint, "deberta.embeddings.word_embeddings.weight")
        self.norm = Norm(checkpoint, "deberta.embeddings.LayerNorm")
        self.layers = nn.ModuleList(
            Layer(checkpoint, number, number >= first_tuned_layer) for number in range(checkpoint.layers)
        )
        self.pooler = Dense(checkpoint, "pooler.dense", tuned=True)
        self.classifier = nn.Parameter(frozen(checkpoint, "classifier.weight"))
        self.classifier_bias = nn.Parameter(frozen(checkpoint, "classifier.bias"))
        self.word_marker = nn.Linear(checkpoint.width, 1)

    def forward(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        """Return the log-odds that each pair is supported, and that each token is not. 0 is padding."""
        buckets = torch.tensor(distance_buckets(tokens.shape[1]))
        padding = torch.where(tokens == 0, -1e4, 0).to(FAST)[None, :, None, :]
        hidden = self.norm(self.embeddings[tokens])
        for layer in self.layers:
            hidden = layer(hidden, buckets, padding)
        pooled = functional.gelu(self.pooler(hidden[:, 0]).float())
        logits = functional.linear(pooled, self.classifier, self.classifier_bias)
        return logits[:, 0] - logits[:, 1], self.word_marker(hidden)[..., 0]
