"""Error rates with their intervals, as Markdown tables."""

from collections.abc import Sequence

import numpy as np

from benchmarks.gate_data import Row

RESAMPLES = 2000


def counts(rows: Sequence[Row], passed: Sequence[bool]) -> np.ndarray:
    """Count rows by [supported, passed]: first as measured, then for each resample."""
    groups = {group: at for at, group in enumerate(dict.fromkeys(row["group"] for row in rows))}
    by_group = np.zeros((len(groups), 2, 2))
    for row, crossed in zip(rows, passed, strict=True):
        by_group[groups[row["group"]], int(row["supported"]), int(crossed)] += 1
    # Rows that share a document are not independent, so whole groups are drawn.
    draws = np.random.default_rng(0).multinomial(len(groups), [1 / len(groups)] * len(groups), RESAMPLES)
    return np.tensordot(np.vstack([np.ones(len(groups)), draws]), by_group, 1)


def false_passed(counted: np.ndarray) -> np.ndarray:
    return counted[:, 0, 1] / np.maximum(counted[:, 0].sum(axis=1), 1)


def true_blocked(counted: np.ndarray) -> np.ndarray:
    return counted[:, 1, 0] / np.maximum(counted[:, 1].sum(axis=1), 1)


def balanced(counted: np.ndarray) -> np.ndarray:
    return 1 - (false_passed(counted) + true_blocked(counted)) / 2


def f1(counted: np.ndarray) -> np.ndarray:
    """Of finding the unsupported rows."""
    found = 2 * counted[:, 0, 0]
    return found / np.maximum(found + counted[:, 0, 1] + counted[:, 1, 0], 1)


def percent(values: np.ndarray) -> str:
    low, high = np.percentile(values[1:] * 100, [2.5, 97.5])
    return f"{values[0]:.1%} ({low:.0f}-{high:.0f})"


def both_errors(counted: np.ndarray) -> str:
    return f"{false_passed(counted)[0]:.0%} / {true_blocked(counted)[0]:.0%}"


def table_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def table_head(*cells: str) -> None:
    print()
    table_row(*cells)
    table_row(*["---"] * len(cells))
