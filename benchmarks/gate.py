"""Measure the gate. docs/gate-accuracy.md explains the tables.

    python -m benchmarks.gate accuracy|curve|ablation FILE_OR_FOLDER... [--corpus DIR]
    python -m benchmarks.gate baseline|cost FILE_OR_FOLDER... [--rows N]

A file is a set of `check` rows that also have `supported`.
"""

import argparse
import json
import random
import shelve
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from benchmarks.gate_data import Row, read_set
from benchmarks.gate_speed import Sets, beside_baseline, cost_of_rows
from benchmarks.gate_tables import (
    balanced,
    both_errors,
    counts,
    f1,
    false_passed,
    percent,
    table_head,
    table_row,
    true_blocked,
)
from triage_swarm.cli.check import check_rows, read_row
from triage_swarm.evidence.corpus import read_corpus
from triage_swarm.evidence.embeddings import QuickEmbedder
from triage_swarm.gate import Gate, MemoryStore, NliJudge
from triage_swarm.gate.search import Search

STRICTNESS = (0.1, 0.3, 0.5, 0.7, 0.9)
# Each rule, and the functions under triage_swarm.gate whose stand-ins switch it off.
RULES: dict[str, dict[str, Callable[..., Any]]] = {
    "Nothing": {},
    "Figures and identifiers": {"case.bind_figures": lambda statement, *_: (statement, [])},
    "Sums, and the reader's own case": {
        "figures.explain": lambda *_: "",
        "figures.is_a_case": lambda *_: False,
    },
    "Releases": {
        "vouching.release_objection": lambda *_: None,
        "case.without_releases": lambda text, _: (text, []),
    },
    "Only the row that is named": {"rows.without_other_rows": lambda facts, _: facts},
    "Columns summed up across rows": {
        "case.compares_rows": lambda _: False,
        "rows.compares_rows": lambda _: False,
    },
    "Search by meaning": {"gate.Search": lambda _: Search(None)},
    "A pronoun's sentence, in the evidence": {"passages._companions": lambda *_: []},
    "A pronoun's sentence, in the reply": {"statements.refers_back": lambda _: False},
}


class KeptModels:
    """A judge and an embedder that keep their results on disk, so that a long run can be resumed."""

    def __init__(self, judge: NliJudge, kept: shelve.Shelf[Any]) -> None:
        self._judge, self._embedder, self._kept = judge, QuickEmbedder(), kept
        self.name = self._embedder.name

    def score(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        return self._look_up(self._judge.name, pairs, self._judge.score)

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        return np.array(self._look_up(self.name, texts, self._embedder.embed))

    def _look_up(self, model: str, inputs: Sequence[Any], compute: Callable[..., Any]) -> list[Any]:
        keys = [ascii((model, each)) for each in inputs]
        new = {key: each for key, each in zip(keys, inputs, strict=True) if key not in self._kept}
        self._kept.update(zip(new, compute(list(new.values())), strict=True))
        return [self._kept[key] for key in keys]


def counted(gate: Gate, rows: list[Row]) -> np.ndarray:
    """The rows go the same way as those of the `check` command."""
    checked = check_rows(gate, [read_row(json.dumps(row), number) for number, row in enumerate(rows, 1)])
    return counts(rows, [verdict.passed for _, verdict in checked])


def sample(rows: list[Row], size: int) -> list[Row]:
    """Draw as many true rows as false. A larger sample holds every smaller one."""
    shuffled = random.Random(0).sample(rows, len(rows))
    true, false = ([row for row in shuffled if row["supported"] == label] for label in (True, False))
    return true[: size // 2] + false[: size // 2]


def accuracy(sets: Sets, new_gate: Callable[..., Gate]) -> None:
    table_head("Set", "n", "False passed", "True blocked", "Balanced accuracy", "F1")
    results = []
    for name, rows in sets.items():
        results.append(counted(new_gate(), rows))
        table_row(
            name, len(rows), *(percent(of(results[-1])) for of in (false_passed, true_blocked, balanced, f1))
        )
    pooled = [percent(of(sum(results))) for of in (false_passed, true_blocked, balanced, f1)]
    table_row("pooled", sum(map(len, sets.values())), *pooled)
    table_row("mean of sets", "", "", "", percent(np.mean([balanced(each) for each in results], axis=0)), "")


def curve(sets: Sets, new_gate: Callable[..., Gate]) -> None:
    table_head("Strictness", *sets)
    for strictness in STRICTNESS:
        table_row(strictness, *(both_errors(counted(new_gate(strictness), rows)) for rows in sets.values()))


def ablation(sets: Sets, new_gate: Callable[..., Gate]) -> None:
    table_head("Switched off", *sets)
    for rule, stand_ins in RULES.items():
        with ExitStack() as patches:
            for name, stand_in in stand_ins.items():
                patches.enter_context(patch(f"triage_swarm.gate.{name}", stand_in))
            table_row(rule, *(both_errors(counted(new_gate(), rows)) for rows in sets.values()))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("measure", choices=["accuracy", "curve", "ablation", "baseline", "cost"])
    parser.add_argument("paths", nargs="+", type=Path, help="labelled .jsonl files, or folders of them")
    parser.add_argument("--corpus", type=Path, help="the folder that citations point into")
    parser.add_argument("--split", choices=["held-out", "tuning", "all"], default="all")
    parser.add_argument("--skip", nargs="*", default=["expertqa"], help="sets to leave out")
    parser.add_argument("--rows", type=int, help="take only this many rows of each set")
    parser.add_argument("--judge", metavar="MODEL", help="another entailment model")
    parser.add_argument("--kept", type=Path, default=Path("build/gate-scores"), help="where scores are kept")
    args = parser.parse_args()
    files = [
        file for path in args.paths for file in (sorted(path.glob("*.jsonl")) if path.is_dir() else [path])
    ]
    sets = {file.stem: read_set(file, args.split) for file in files if file.stem not in args.skip}
    if not sets:
        parser.error("found no .jsonl files")
    if args.rows:
        sets = {name: sample(rows, args.rows) for name, rows in sets.items()}
    store = MemoryStore(read_corpus(args.corpus) if args.corpus else [])
    args.kept.parent.mkdir(parents=True, exist_ok=True)
    with shelve.open(args.kept) as kept:
        models = KeptModels(NliJudge(args.judge), kept)

        def new_gate(strictness: float = 0.5) -> Gate:
            return Gate(store, models, strictness=strictness, embedder=models)

        if args.measure == "baseline":
            beside_baseline(sets, kept)
        elif args.measure == "cost":
            cost_of_rows(sets)
        else:
            {"accuracy": accuracy, "curve": curve, "ablation": ablation}[args.measure](sets, new_gate)


if __name__ == "__main__":
    main()
