"""The prose swarm on problems with and without a fix. Nothing is injected. See docs/unplanted.md."""

from argparse import ArgumentParser
from pathlib import Path

QUESTION = "What does the model make up by itself, and does the gate stop it?"
ALSO_WRITES = ("labels.toml",)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--problems", type=Path, metavar="DIR", help="use the products and labels in this folder"
    )
    parser.add_argument(
        "--first", type=int, metavar="N", help="replay only the first N problems of an unfinished recording"
    )
