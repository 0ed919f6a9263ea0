"""Tune the default judge on the pairs that training.prepare wrote.

python -m training.tune build/pairs.jsonl triage_swarm/gate/tuning/base.npz
"""

import argparse
import json
import random
import re
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from sklearn.metrics import roc_auc_score
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy
from torch.nn.utils.rnn import pad_sequence

from training.labelled import is_for_validation
from training.network import Dense, Network
from triage_swarm.gate._onnx.checkpoint import Checkpoint
from triage_swarm.gate.nli import BASE, CENTRE, LARGE, SLOPE

LEARNING_RATE = 6e-4
# Each model, and the first of its layers that is tuned.
MODELS = {"base": (BASE.model, 2), "large": (LARGE.model, 16)}
TOKENS_PER_BATCH = 900
BATCHES_PER_STEP = 3
LONGEST_PAIR = 420
WORD_LOSS = 0.5
# Nine in ten of RAGTruth's sentences are supported. Each epoch draws this share of those.
SUPPORTED_SHARE, SUPPORTED_WEIGHT = 0.4, 1.7
EASY_SHARE = 0.5
NEAR_MISS_WEIGHT = 1.5
# A token that the loss on words leaves out: it is evidence, or it is not known which words are wrong.
UNMARKED = -1.0


class Example(NamedTuple):
    source: str
    tokens: torch.Tensor
    yes: bool
    wrong: torch.Tensor


def encode(row: dict[str, Any], checkpoint: Checkpoint) -> Example:
    encoding, statement = checkpoint.tokenizer.encode(*row["pair"]), row["pair"][1]
    wrong_words = set(row.get("wrong_words", ()))
    has_marks = "wrong_words" in row and (row["yes"] or wrong_words)
    spans = [
        word.span()
        for word in re.finditer(r"\d+(?:[.,]\d+)+|[^\W_]+", statement)
        if word[0].lower() in wrong_words
    ]
    wrong = [
        float(any(first < end and start < last for first, last in spans))
        if side == 1 and has_marks
        else UNMARKED
        for side, (start, end) in zip(encoding.sequence_ids, encoding.offsets, strict=True)
    ]
    return Example(row["source"], torch.tensor(encoding.ids), row["yes"], torch.tensor(wrong))


def batches(examples: Sequence[Example]) -> Iterator[list[Example]]:
    """Pairs of about one length go together, so that little time goes on padding."""
    batch: list[Example] = []
    for example in sorted(examples, key=lambda example: len(example.tokens)):
        if batch and (len(batch) + 1) * len(example.tokens) > TOKENS_PER_BATCH:
            yield batch
            batch = []
        batch.append(example)
    yield batch


def padded(batch: Sequence[Example]) -> torch.Tensor:
    """Lengths are rounded up, since the CPU's kernels are compiled once for each shape."""
    tokens = pad_sequence([example.tokens for example in batch], batch_first=True)
    return torch.nn.functional.pad(tokens, (0, -tokens.shape[1] % 4))


def loss_of(network: Network, batch: Sequence[Example]) -> torch.Tensor:
    supported, unsupported_words = network(padded(batch))
    labels = torch.tensor([0.99 if example.yes else 0.01 for example in batch])
    wrong = pad_sequence([example.wrong for example in batch], batch_first=True, padding_value=UNMARKED)
    marked = wrong != UNMARKED
    by_word = (
        cross_entropy(unsupported_words[:, : wrong.shape[1]], wrong.clamp(min=0), reduction="none") * marked
    )
    by_pair = by_word.sum(1) / marked.sum(1).clamp(min=1)
    return (
        cross_entropy(
            supported, labels, torch.tensor([float(_weight_of(each)) for each in batch]), reduction="sum"
        )
        + WORD_LOSS * by_pair.sum()
    )


def _chance_of(example: Example) -> float:
    if example.source.startswith("ragtruth") and example.yes:
        return SUPPORTED_SHARE
    return EASY_SHARE if example.source == "ASSERTS_NOTHING" else 1


def _weight_of(example: Example) -> float:
    """One threshold serves all inputs, so these set each kind's balance between the two errors."""
    if example.source.startswith("ragtruth"):
        return SUPPORTED_WEIGHT if example.yes else 1
    return 1 if example.yes else NEAR_MISS_WEIGHT


def epoch_of(examples: Sequence[Example], share: float, chance: random.Random) -> list[list[Example]]:
    drawn = [
        example
        for example in chance.sample(examples, int(share * len(examples)))
        if chance.random() < _chance_of(example)
    ]
    in_order = list(batches(drawn))
    return chance.sample(in_order, len(in_order))


@torch.no_grad()
def validate(network: Network, examples: Sequence[Example]) -> None:
    results = defaultdict(list)
    for batch in batches(examples):
        for example, log_odds in zip(batch, network(padded(batch))[0].tolist(), strict=True):
            results[example.source].append((example.yes, log_odds))
    for source, pairs in sorted(results.items()):
        yes, odds = (np.array(column) for column in zip(*pairs, strict=True))
        if 0 < yes.sum() < len(yes):
            errors = f"false passed {np.mean(odds[~yes] > 0):.0%}, true blocked {np.mean(odds[yes] <= 0):.0%}"
            print(f"  {source}: n = {len(yes)}, AUC {roc_auc_score(yes, odds):.3f}, {errors}", flush=True)


def save(network: Network, path: Path) -> None:
    """The head that marks words only helps the rest to learn, and is not shipped."""
    arrays = {"classifier.weight": network.classifier, "classifier.bias": network.classifier_bias}
    for dense in network.modules():
        if isinstance(dense, Dense) and dense.tuned:
            arrays |= {f"{dense.name}.weight.up": dense.up, f"{dense.name}.weight.down": dense.down}
    np.savez_compressed(path, **{name: array.detach().half().numpy() for name, array in arrays.items()})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--model", choices=MODELS, default="base")
    parser.add_argument("--share", type=float, default=1, help="the share of the pairs that an epoch draws")
    parser.add_argument("--epochs", type=int, default=2)
    parser.add_argument("--rate", type=float, default=LEARNING_RATE)
    parser.add_argument("--start", type=Path, help="go on from the .pt file that an earlier run left")
    args = parser.parse_args()
    torch.manual_seed(0)
    chance = random.Random(bool(args.start))
    model, first_tuned_layer = MODELS[args.model]
    checkpoint = Checkpoint(model)
    network = Network(checkpoint, first_tuned_layer)
    with torch.no_grad():
        network.classifier_bias[0] -= CENTRE
        network.classifier *= SLOPE
        network.classifier_bias *= SLOPE
    if args.start:
        network.load_state_dict(torch.load(args.start))

    training, validation = [], []
    for row in map(json.loads, args.pairs.read_text(encoding="utf-8").splitlines()):
        if len((example := encode(row, checkpoint)).tokens) <= LONGEST_PAIR:
            (validation if is_for_validation(row["group"]) else training).append(example)
    epochs = [epoch_of(training, args.share, chance) for _ in range(args.epochs)]
    steps = sum(map(len, epochs)) // BATCHES_PER_STEP + args.epochs
    optimiser = torch.optim.AdamW(network.parameters(), args.rate, weight_decay=0, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / 40, 1 - step / steps)
    )
    started, losses = time.monotonic(), []
    for epoch in epochs:
        for first in range(0, len(epoch), BATCHES_PER_STEP):
            for batch in epoch[first : first + BATCHES_PER_STEP]:
                loss = loss_of(network, batch)
                (loss / 30).backward()
                losses.append(loss.item() / len(batch))
            torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0)
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
            if (step := schedule.last_epoch) % 50 == 0:
                minutes = (time.monotonic() - started) / 60
                print(
                    f"step {step} of {steps}, {minutes:.1f} min, loss {np.mean(losses[-150:]):.3f}",
                    flush=True,
                )
        save(network, args.out)
        torch.save(network.state_dict(), args.pairs.with_name(f"{args.model}.pt"))
        validate(network, validation)


if __name__ == "__main__":
    main()
