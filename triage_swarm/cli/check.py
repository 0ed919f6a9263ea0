"""Put a file of claims through the gate."""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from triage_swarm.cli.options import load_corpus
from triage_swarm.cli.terminal import note, say, say_json
from triage_swarm.errors import UserError

if TYPE_CHECKING:
    from triage_swarm.gate import Claim, Gate, Verdict

# Results appear this many rows at a time.
BATCH = 64


class Row(NamedTuple):
    id: Any
    # A claim with citations, or a claim's text and its evidence. None when the row cannot be read.
    request: "Claim | tuple[str, str] | None"
    problem: str = ""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "claims",
        type=Path,
        metavar="CLAIMS.jsonl",
        help="one JSON object a line: id, claim, and evidence (text) or citations (source, quote)",
    )
    parser.add_argument("--corpus", type=Path, metavar="DIR", help="the folder that citations point into")


def main(args: argparse.Namespace) -> int:
    from triage_swarm.gate import Claim, Gate, MemoryStore

    rows = read_rows(args.claims)
    if args.corpus:
        gate = Gate(MemoryStore(load_corpus(args.corpus, args.claims).records))
    elif any(isinstance(row.request, Claim) and row.request.citations for row in rows):
        raise UserError(f"{args.claims} has citations; name the folder that they point into with --corpus")
    else:
        gate = Gate()
    passed = 0
    for row, verdict in check_rows(gate, rows):
        passed += verdict.passed
        if args.json:
            findings = [finding.model_dump() for finding in verdict.findings]
            say_json({"id": row.id, "passed": verdict.passed, "reason": verdict.reason, "findings": findings})
        else:
            say(f"{'passed ' if verdict.passed else 'BLOCKED'}  {row.id}  {verdict.reason}")
    unreadable = [row for row in rows if row.problem]
    for row in unreadable:
        note(f"triage-swarm: {args.claims}: {row.problem}")
    note(f"{passed} passed, {len(rows) - passed} blocked")
    return 2 if unreadable else int(passed < len(rows))


def check_rows(gate: "Gate", rows: list[Row]) -> Iterator[tuple[Row, "Verdict"]]:
    from triage_swarm.gate import Claim, Verdict

    for start in range(0, len(rows), BATCH):
        batch = rows[start : start + BATCH]
        cited = iter(gate.check([row.request for row in batch if isinstance(row.request, Claim)]))
        plain = iter(gate.check_texts([row.request for row in batch if isinstance(row.request, tuple)]))
        for row in batch:
            if row.request is None:
                yield row, Verdict(passed=False, reason=row.problem)
            else:
                yield row, next(cited if isinstance(row.request, Claim) else plain)


def read_rows(path: Path) -> list[Row]:
    from triage_swarm.evidence.files import read_text

    text = read_text(path)
    # Not splitlines(), which also breaks at characters that JSON allows inside a string.
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    rows = [_read_row(line, number) for number, line in enumerate(lines, 1) if line.strip()]
    if not rows:
        raise UserError(f"{path} holds no claims")
    if all(row.problem for row in rows) and len(rows) > 1 or text.lstrip().startswith("["):
        raise UserError(f"{path} must hold one JSON object on each line ({rows[0].problem})")
    return rows


def _read_row(line: str, number: int) -> Row:
    try:
        fields = json.loads(line)
    except (ValueError, RecursionError) as error:
        return Row(number, None, f"line {number} is not JSON: {getattr(error, 'msg', error)}")
    if not isinstance(fields, dict):
        return Row(number, None, f"line {number} is not a JSON object")
    fields = {key.strip().lower(): value for key, value in fields.items()}
    try:
        return Row(fields.get("id", number), _request(fields))
    except ValueError as error:
        return Row(fields.get("id", number), None, f"line {number}: {error}")


def _request(fields: dict[str, Any]) -> "Claim | tuple[str, str]":
    from triage_swarm.gate import Citation, Claim

    claim, evidence, citations = fields.get("claim"), fields.get("evidence"), fields.get("citations") or []
    if not isinstance(claim, str):
        raise ValueError('"claim" is missing, or is not text')
    if evidence is not None and not citations:
        if isinstance(evidence, list) and all(isinstance(passage, str) for passage in evidence):
            evidence = "\n\n".join(evidence)
        if not isinstance(evidence, str):
            raise ValueError('"evidence" is not text')
        return claim, evidence
    cited = []
    for each in citations if isinstance(citations, list) else [citations]:
        source, quote = (
            (each.get("source"), each.get("quote") or "") if isinstance(each, dict) else (each, "")
        )
        if not isinstance(source, str) or not isinstance(quote, str):
            raise ValueError('each citation needs a "source", and may have a "quote", both as text')
        cited.append(Citation(source=source, quote=quote))
    return Claim(text=claim, citations=tuple(cited))
