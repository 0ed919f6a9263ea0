"""Measure the gate's accuracy, speed and memory beside the usual method.

    python -m benchmarks.gate accuracy FOLDER_OR_FILE... [--corpus DIR] [--baseline ROWS]
    python -m benchmarks.gate speed FOLDER

A file is a set of `check` rows that also have `supported`. docs/gate-accuracy.md explains the tables.
"""

import argparse
import random
import resource
import shelve
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import mean

import numpy as np

from benchmarks.gate_baseline import Baseline
from benchmarks.gate_data import Row, read_set
from triage_swarm.evidence.corpus import read_corpus
from triage_swarm.gate import Claim, Gate, MemoryStore, NliJudge, Verdict
from triage_swarm.onnx_session import usable_cores

QUESTIONS = ("exists", "binds", "entails")
# A set is short when its evidence averages fewer characters than this.
SHORT_EVIDENCE = 1000
RESAMPLES = 2000


class KeptJudge:
    """Keeps scores on disk, so that a long run can be resumed."""

    def __init__(self, kept: shelve.Shelf[float]) -> None:
        self._judge, self._kept = NliJudge(), kept

    def score(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        keys = [repr((self._judge.name, *pair)) for pair in pairs]
        new = {key: pair for key, pair in zip(keys, pairs, strict=True) if key not in self._kept}
        self._kept.update(zip(new, self._judge.score(list(new.values())), strict=True))
        return [self._kept[key] for key in keys]


def check(gate: Gate, row: Row) -> Verdict:
    if "evidence" in row:
        return gate.check_text(row["claim"], row["evidence"])
    return gate.check_one(Claim(text=row["claim"], citations=row["citations"]))


def sample(rows: list[Row], size: int) -> list[Row]:
    """Draw as many true rows as false. A larger sample holds every smaller one."""
    shuffled = random.Random(0).sample(rows, len(rows))
    true, false = ([row for row in shuffled if row["supported"] == label] for label in (True, False))
    return true[: size // 2] + false[: size // 2]


def error_rates(rows: list[Row], passed: list[bool]) -> np.ndarray:
    """Return shares of false claims passed and true ones blocked: as measured, then for each resample."""
    groups = {group: at for at, group in enumerate(dict.fromkeys(row["group"] for row in rows))}
    counts = np.zeros((len(groups), 2, 2))
    for row, crossed in zip(rows, passed, strict=True):
        counts[groups[row["group"]], int(row["supported"]), int(crossed != row["supported"])] += 1
    # Rows that share a document are not independent, so whole groups are drawn.
    draws = np.random.default_rng(0).multinomial(len(groups), [1 / len(groups)] * len(groups), RESAMPLES)
    totals = np.tensordot(np.vstack([np.ones(len(groups)), draws]), counts, 1)
    return totals[:, :, 1] / np.maximum(totals.sum(axis=2), 1)


def percent(values: np.ndarray) -> str:
    low, high = np.percentile(values[1:] * 100, [2.5, 97.5])
    return f"{values[0]:.1%} ({low:.0f}-{high:.0f})"


def balanced(rows: list[Row], passed: list[bool]) -> np.ndarray:
    return 1 - error_rates(rows, passed).mean(axis=1)


def table_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def table_head(*cells: str) -> None:
    print()
    table_row(*cells)
    table_row(*["---"] * len(cells))


def accuracy(sets: dict[str, list[Row]], gate: Gate) -> None:
    blocks = [f"{question}: false, true blocked" for question in QUESTIONS]
    table_head("Set", "n", "False passed", "True blocked", "Balanced accuracy", *blocks)
    scores = []
    for name, rows in sets.items():
        verdicts = [check(gate, row) for row in rows]
        passed = [verdict.passed for verdict in verdicts]
        stopped = [
            (verdict.findings[-1].question, row["supported"])
            for row, verdict in zip(rows, verdicts, strict=True)
            if not verdict.passed
        ]
        shares = [f"{stopped.count((each, False))}, {stopped.count((each, True))}" for each in QUESTIONS]
        scores.append(balanced(rows, passed))
        table_row(name, len(rows), *map(percent, error_rates(rows, passed).T), percent(scores[-1]), *shares)
    table_row("mean", "", "", "", percent(np.mean(scores, axis=0)), "", "", "")


def compare(sets: dict[str, list[Row]], gate: Gate, kept: shelve.Shelf[float]) -> None:
    baseline = Baseline(usable_cores())
    table_head("Set", "n", "Baseline", "Gate, same rows")
    scores = []
    for name, rows in sets.items():
        keys = [repr(("baseline", row["claim"], row["evidence"])) for row in rows]
        for key, row in zip(keys, rows, strict=True):
            if key not in kept:
                kept[key] = baseline.passes(row["claim"], row["evidence"])
        theirs, ours = [bool(kept[key]) for key in keys], [check(gate, row).passed for row in rows]
        scores.append([balanced(rows, theirs), balanced(rows, ours)])
        table_row(name, len(rows), *map(percent, scores[-1]))
    table_row("mean", "", *map(percent, np.mean(scores, axis=0)))


def speed(sets: dict[str, list[Row]]) -> None:
    """Time both methods on the same rows, with their models already loaded."""
    gate = Gate()
    gate.check_text("The sky was blue in May 2020.", "In May 2020 the sky was blue.")
    ours = {name: milliseconds(rows, gate.check_texts) for name, rows in sets.items()}
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)
    baseline = Baseline(usable_cores())
    baseline.passes("The sky is blue.", "The sky is blue.")
    theirs = {
        name: milliseconds(rows, lambda pairs: [baseline.passes(*pair) for pair in pairs])
        for name, rows in sets.items()
    }
    short = [name for name in sets if mean(len(row["evidence"]) for row in sets[name]) < SHORT_EVIDENCE]
    table_head("Set", "n", "Baseline, ms a claim", "Gate, ms a claim", "Ratio")
    for label, names in (
        {name: [name] for name in sets} | {"short sets": short, "even mix": [*sets]}
    ).items():
        if names:
            slow, fast = (mean(times[name] for name in names) for times in (theirs, ours))
            size = sum(len(sets[name]) for name in names)
            table_row(label, size, f"{slow:.0f}", f"{fast:.0f}", f"{slow / fast:.1f}x")
    print(f"\nCores: {usable_cores()}. The gate's peak memory: {peak:.2f} GB.")


def milliseconds(rows: list[Row], check_all: Callable[[list[tuple[str, str]]], object]) -> float:
    # On one core, CPU time equals elapsed time but leaves out other programs' share.
    clock = time.process_time if usable_cores() == 1 else time.perf_counter
    start = clock()
    check_all([(row["claim"], row["evidence"]) for row in rows])
    return (clock() - start) / len(rows) * 1000


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("measure", choices=["accuracy", "speed"])
    parser.add_argument("paths", nargs="+", type=Path, help="labelled .jsonl files, or folders of them")
    parser.add_argument("--corpus", type=Path, help="the folder that citations point into")
    parser.add_argument("--split", choices=["held-out", "tuning", "all"], default="held-out")
    parser.add_argument("--skip", nargs="*", default=["expertqa"], help="sets to leave out")
    parser.add_argument("--baseline", type=int, metavar="ROWS", help="compare on this many rows of each set")
    parser.add_argument("--rows", type=int, default=20, help="rows of each set to time")
    parser.add_argument(
        "--scores", type=Path, default=Path("build/gate-scores"), help="where scores are kept"
    )
    args = parser.parse_args()
    files = [
        file for path in args.paths for file in (sorted(path.glob("*.jsonl")) if path.is_dir() else [path])
    ]
    sets = {file.stem: read_set(file, args.split) for file in files if file.stem not in args.skip}
    plain = {name: rows for name, rows in sets.items() if all("evidence" in row for row in rows)}
    if not sets:
        parser.error("found no .jsonl files")
    if args.measure == "speed":
        speed({name: sample(rows, args.rows) for name, rows in plain.items()})
        return
    args.scores.parent.mkdir(parents=True, exist_ok=True)
    with shelve.open(args.scores) as kept:
        gate = Gate(MemoryStore(read_corpus(args.corpus) if args.corpus else []), KeptJudge(kept))
        accuracy(sets, gate)
        if args.baseline and plain:
            compare({name: sample(rows, args.baseline) for name, rows in plain.items()}, gate, kept)


if __name__ == "__main__":
    main()
