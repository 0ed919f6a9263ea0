"""The gate beside chunk-and-score, on the same rows and cores."""

import resource
import shelve
import sys
import time
from collections.abc import Callable
from statistics import mean
from typing import Any

import numpy as np

from benchmarks.gate_baseline import MODEL, Baseline
from benchmarks.gate_data import Row
from benchmarks.gate_tables import balanced, counts, percent, table_head, table_row
from triage_swarm.gate import Gate
from triage_swarm.onnx_session import usable_cores

Sets = dict[str, list[Row]]


def timed(work: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    """Return the result, and the milliseconds that it took."""
    # On one core, CPU time equals elapsed time but leaves out other programs' share.
    clock = time.process_time if usable_cores() == 1 else time.perf_counter
    start = clock()
    result = work(*arguments)
    return result, (clock() - start) * 1000


def warm_gate() -> Gate:
    """A new gate remembers no scores or vectors. Its models are loaded."""
    gate = Gate()
    gate.check_text("The sky was blue in May 2020.", "It was warm. In May 2020 the sky was clear.")
    return gate


def beside_baseline(sets: Sets, kept: shelve.Shelf[Any]) -> None:
    """The baseline takes seconds a row, so its scores and times are kept on disk."""
    ours = {
        name: timed(warm_gate().check_texts, [(row["claim"], row["evidence"]) for row in rows])
        for name, rows in sets.items()
    }
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)
    keys = {name: [repr((MODEL, usable_cores(), row["id"])) for row in rows] for name, rows in sets.items()}
    missing = {
        key: row for name in sets for key, row in zip(keys[name], sets[name], strict=True) if key not in kept
    }
    if missing:
        baseline = Baseline(usable_cores())
        baseline.score("The sky is blue.", "The sky is blue.")
        for key, row in missing.items():
            kept[key] = timed(baseline.score, row["claim"], row["evidence"])
    scores = {name: np.array([kept[key][0] for key in keys[name]]) for name in sets}

    def theirs(name: str, threshold: float) -> np.ndarray:
        return balanced(counts(sets[name], list(scores[name] >= threshold)))

    # Chosen on the very rows scored, which flatters the baseline.
    threshold = max(
        np.geomspace(0.002, 0.95, 40), key=lambda each: mean(theirs(name, each)[0] for name in sets)
    )
    results = {
        name: (
            theirs(name, threshold),
            balanced(counts(rows, [verdict.passed for verdict in ours[name][0]])),
            mean(kept[key][1] for key in keys[name]),
            ours[name][1] / len(rows),
        )
        for name, rows in sets.items()
    }
    sizes = {name: len(rows) for name, rows in sets.items()}
    results["even mix"] = tuple(np.mean(column, axis=0) for column in zip(*results.values(), strict=True))
    table_head("Set", "n", "Baseline's accuracy", "Gate's", "Baseline, ms a claim", "Gate, ms", "Ratio")
    for name, (their_accuracy, our_accuracy, slow, fast) in results.items():
        size = sizes.get(name, sum(sizes.values()))
        times = (f"{slow:.0f}", f"{fast:.0f}", f"{slow / fast:.0f}x")
        table_row(name, size, percent(their_accuracy), percent(our_accuracy), *times)
    print(f"\nCores: {usable_cores()}. Threshold: {threshold:.3f}. Gate's peak memory: {peak:.2f} GB.")


def cost_of_rows(sets: Sets) -> None:
    """Time each row alone, on a gate that has seen nothing, as one turn of an agent would."""
    table_head("Set", "n", "ms a row")
    for name, rows in sets.items():
        times = [
            timed(warm_gate().check_answer, row["answer"], row["evidence"], row.get("question"))[1]
            if "answer" in row
            else timed(warm_gate().check_text, row["claim"], row["evidence"])[1]
            for row in rows
        ]
        table_row(name, len(rows), f"{mean(times):.0f}")
