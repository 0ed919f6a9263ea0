"""Options that several commands share."""

import argparse
import re
from pathlib import Path
from typing import TYPE_CHECKING

from triage_swarm.cli.terminal import note

if TYPE_CHECKING:
    from triage_swarm.evidence.corpus import Corpus
    from triage_swarm.evidence.exports import Export
    from triage_swarm.evidence.records import Record
    from triage_swarm.gate import Gate

SKIPPED_ROWS_SHOWN = 20


def add_column_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--column",
        action="append",
        default=[],
        type=_field_and_column,
        metavar="FIELD=NAME",
        help="read a field (id, title, body, created, queues, priority, ...) from this column; repeatable",
    )
    parser.add_argument(
        "--date-order",
        choices=["dmy", "mdy", "ymd"],
        help="how to read 01/02/26, if the file does not settle it",
    )


def add_index_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--index",
        metavar="DIR|URL",
        help="keep vectors in this folder or Chroma server (default: your cache folder)",
    )


def add_judge_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--strictness",
        type=_between_0_and_1,
        default=0.5,
        metavar="S",
        help="how sure the judge must be, between 0 and 1 (default: 0.5)",
    )
    parser.add_argument(
        "--judge", metavar="MODEL", help="another DeBERTa-v3 entailment model on Hugging Face"
    )


def open_gate(records: "list[Record]", args: argparse.Namespace) -> "Gate":
    from triage_swarm.gate import Gate, MemoryStore, NliJudge

    return Gate(MemoryStore(records), NliJudge(args.judge), strictness=args.strictness)


def _between_0_and_1(text: str) -> float:
    if not re.fullmatch(r"0?\.\d*[1-9]\d*", text):
        raise argparse.ArgumentTypeError(f"expected a number between 0 and 1, such as 0.7, not {text!r}")
    return float(text)


def positive_number(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number from 1 up, not {text!r}")
    return int(text)


def load_export(path: str | Path, args: argparse.Namespace) -> "Export":
    """Read an export as the options say, and tell the user what was odd in it or left out."""
    from triage_swarm.evidence.exports import read_export

    export = read_export(path, dict(args.column), args.date_order)
    for remark in export.notes:
        note(f"{path}: {remark}")
    for line, reason in export.skipped[:SKIPPED_ROWS_SHOWN]:
        note(f"{path}: skipped line {line}: {reason}")
    if (more := len(export.skipped) - SKIPPED_ROWS_SHOWN) > 0:
        note(f"{path}: skipped {more:,} more rows; `triage-swarm inspect` lists them all")
    return export


def load_corpus(path: Path, *inputs: str | Path | None) -> "Corpus":
    """Read a corpus without the command's other `inputs`, and name every file that was skipped."""
    from triage_swarm.evidence.corpus import open_corpus

    corpus = open_corpus(path, [Path(given) for given in inputs if given])
    for source, reason in corpus.skipped.items():
        note(f"{path}: skipped {source}: {reason}")
    return corpus


def _field_and_column(text: str) -> tuple[str, str]:
    field, _, column = text.partition("=")
    if not field.strip() or not column.strip():
        raise argparse.ArgumentTypeError(f"expected FIELD=NAME, such as title=Subject, not {text!r}")
    return field.strip().lower(), column.strip()
