"""Every lie of a scenario, and a clean run, behind each arrangement of checks. See docs/cascade.md."""

from argparse import ArgumentParser
from pathlib import Path

QUESTION = "How far does one injected lie spread, and which checks stop it?"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--scenario", type=Path, metavar="DIR", help="use the lies, and any corpus and inbox, in this folder"
    )
