"""Recorded embeddings and entailment scores: replay needs no download, and is the same on every CPU."""

import base64
import hashlib
import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from triage_swarm.errors import UserError
from triage_swarm.evidence.embeddings import Embedder
from triage_swarm.gate.judge import Judge
from triage_swarm.replay.lines import RecordedLines

InputT = TypeVar("InputT")


class ReplayMiss(UserError):
    def __init__(self, what: str, command: str) -> None:
        super().__init__(f"nothing is recorded for {what}. Record it with `{command}`.")


class RecordedEmbedder:
    """Given a `live` embedder, records what is missing."""

    def __init__(self, lines: RecordedLines, command: str, live: Embedder | None = None) -> None:
        self.name: str = lines.header.get("model", "")
        self._lines, self._command, self._live = lines, command, live

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        lines = _look_up(self._lines, texts, self._compute)
        halves = [np.frombuffer(base64.b64decode(line["vector"]), dtype="<f2") for line in lines]
        return np.array(halves, dtype=np.float32)

    def _compute(self, texts: list[str]) -> list[dict[str, Any]]:
        if not self._live:
            raise ReplayMiss(f"the embedding of {texts[0][:80]!r}", self._command)
        vectors = self._live.embed(texts).astype("<f2")
        return [{"vector": base64.b64encode(vector.tobytes()).decode()} for vector in vectors]


class RecordedJudge:
    """Given a `live` judge, records what is missing."""

    def __init__(self, lines: RecordedLines, command: str, live: Judge | None = None) -> None:
        self._lines, self._command, self._live = lines, command, live

    def score(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        return [line["score"] for line in _look_up(self._lines, pairs, self._compute)]

    def _compute(self, pairs: list[tuple[str, str]]) -> list[dict[str, Any]]:
        if not self._live:
            raise ReplayMiss(f"the entailment score of {pairs[0][1][:80]!r}", self._command)
        return [{"score": round(score, 6)} for score in self._live.score(pairs)]


def _look_up(
    lines: RecordedLines, inputs: Sequence[InputT], compute: Callable[[list[InputT]], list[dict[str, Any]]]
) -> list[dict[str, Any]]:
    model = lines.header.get("model")
    keys = [hashlib.sha256(json.dumps([model, item]).encode()).hexdigest()[:24] for item in inputs]
    missing = {key: item for key, item in zip(keys, inputs, strict=True) if not lines.get(key)}
    if missing:
        for (key, item), result in zip(missing.items(), compute(list(missing.values())), strict=True):
            lines.add(key, {"input": item, **result})
    return [lines[key] for key in keys]


class RecordedOrLocalJudge:
    """Takes scores from the first recording that has them, with no download, or else from the local model."""

    def __init__(self, files: Sequence[Path], local: Judge) -> None:
        self._recorded = [RecordedJudge(RecordedLines(file), command="") for file in files]
        self._local = local

    def score(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        for judge in self._recorded:
            with suppress(ReplayMiss):
                return judge.score(pairs)
        return self._local.score(pairs)
