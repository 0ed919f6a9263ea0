"""Options of the commands that build the swarm."""

import argparse
from collections.abc import Sequence
from pathlib import Path

RUN_FILES = ("report.html", "trace.jsonl", "triage.csv", "digest.md")


def add_gate_option(parser: argparse.ArgumentParser, default: str | None, without: str) -> None:
    parser.add_argument(
        "--gate",
        metavar="SPEC",
        default=default,
        help=f"all, none, first-hop, end-only, recommended, a TOML file, or edges (default: {without})",
    )


def add_output_options(
    parser: argparse.ArgumentParser, writes: Sequence[str] = RUN_FILES, default: Path | None = None
) -> None:
    """`writes` names all that the command may write under `--out`, so that no input is lost to it."""
    parser.set_defaults(writes=writes)
    where = f" (default: {default})" if default else ""
    parser.add_argument(
        "--out", type=Path, default=default, metavar="DIR", help=f"write the results here{where}"
    )
    parser.add_argument("--open", action="store_true", help="open report.html in your browser when done")


def add_live_checks_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--live-checks",
        action="store_true",
        help="compute embeddings and entailment with the local models, downloading them on first use",
    )
