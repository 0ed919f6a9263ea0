"""Agent System Stability Testing: what a graph of agents does with an error. See docs/stability.md."""

import os
from argparse import ArgumentParser
from pathlib import Path

QUESTION = "Do injected faults of six kinds leave the agents within limits that were set beforehand?"
ALSO_WRITES = ["recommended.toml"]
# Each process imports the libraries afresh, so more than this gains little.
MOST_JOBS = 4


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--gate", metavar="SPEC", default="all", help="NO-GO for this setting exits 1 (default: all)")
    add("--recovery", action="store_true", help="add an arm in which a blocked sender may cite again")
    add("--plan", type=Path, metavar="DIR", help="use the cases, envelope, labels or inbox in this folder")
    add("--rescore", type=Path, metavar="DIR", help="score the traces of an earlier --out, and run nothing")
    jobs = min(MOST_JOBS, os.cpu_count() or 1)
    add("--jobs", type=int, default=jobs, metavar="N", help=f"processes to replay in (default: {jobs})")
