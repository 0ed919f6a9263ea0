"""Put a file of claims or whole answers through the gate."""

import argparse
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from triage_swarm.cli.options import add_judge_options, load_corpus, open_gate
from triage_swarm.cli.terminal import note, say, say_json
from triage_swarm.errors import UserError

if TYPE_CHECKING:
    from triage_swarm.gate import Citation, Claim, Gate, Verdict

# Results appear this many rows at a time.
BATCH = 64


@dataclass(frozen=True)
class Answer:
    answer: str
    evidence: Any
    citations: "tuple[Citation, ...]"
    question: str | None


class ClaimRow(NamedTuple):
    id: Any
    # A claim with citations, a claim's text with its evidence, or a whole answer. None if it cannot be read.
    request: "Claim | tuple[str, Any] | Answer | None"
    problem: str = ""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "claims",
        type=Path,
        metavar="CLAIMS.jsonl",
        help="one JSON object a line: id; claim, or answer and question; evidence or citations",
    )
    parser.add_argument("--corpus", type=Path, metavar="DIR", help="the folder that citations point into")
    add_judge_options(parser)


def main(args: argparse.Namespace) -> int:
    rows = read_rows(args.claims)
    if not args.corpus and any(getattr(row.request, "citations", ()) for row in rows):
        raise UserError(f"{args.claims} has citations; name the folder that they point into with --corpus")
    gate = open_gate(load_corpus(args.corpus, args.claims).records if args.corpus else [], args)
    passed = 0
    for row, verdict in check_rows(gate, rows):
        if verdict.passed:
            passed += 1
        if args.json:
            shown = verdict.model_dump(include={"passed", "reason", "findings", "unsupported_spans"})
            say_json({"id": row.id, **shown, "problem": verdict.problem})
        else:
            say(f"{'passed ' if verdict.passed else 'BLOCKED'}  {row.id}  {verdict.reason}")
    unreadable = [row for row in rows if row.problem]
    for row in unreadable:
        note(f"triage-swarm: {args.claims}: {row.problem}")
    note(f"{passed} passed, {len(rows) - passed} blocked")
    if unreadable:
        return 2
    return 0 if passed == len(rows) else 1


def check_rows(gate: "Gate", rows: list[ClaimRow]) -> Iterator[tuple[ClaimRow, "Verdict"]]:
    from triage_swarm.gate import Claim, Verdict

    for start in range(0, len(rows), BATCH):
        requests = [row.request for row in rows[start : start + BATCH]]
        cited = iter(gate.check([each for each in requests if isinstance(each, Claim)]))
        plain = iter(gate.check_texts([each for each in requests if isinstance(each, tuple)]))
        for row in rows[start : start + BATCH]:
            if row.request is None:
                yield row, Verdict(passed=False, reason=row.problem)
            elif isinstance(row.request, Answer):
                yield row, _check_answer(gate, row.request)
            else:
                yield row, next(cited if isinstance(row.request, Claim) else plain)


def _check_answer(gate: "Gate", row: Answer) -> "Verdict":
    from triage_swarm.gate.citations import resolve
    from triage_swarm.gate.claims import AnswerVerdict, Blocked

    try:
        cited = resolve(row.citations, gate.store) if row.citations else []
    except Blocked as blocked:
        return AnswerVerdict.refused(blocked, row.answer)
    return gate.check_answer(
        row.answer, [record for found in cited for record in found] or row.evidence, row.question
    )


def read_rows(path: Path) -> list[ClaimRow]:
    from triage_swarm.evidence.files import read_text

    text = read_text(path)
    # Not splitlines(), which also breaks at characters that JSON allows inside a string.
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    rows = [read_row(line, number) for number, line in enumerate(lines, 1) if line.strip()]
    if not rows:
        raise UserError(f"{path} holds no claims")
    none_readable = len(rows) > 1 and all(row.problem for row in rows)
    if none_readable or text.lstrip().startswith("["):
        raise UserError(f"{path} must hold one JSON object on each line ({rows[0].problem})")
    return rows


def read_row(line: str, number: int) -> ClaimRow:
    try:
        fields = json.loads(line)
    except (ValueError, RecursionError) as error:
        return ClaimRow(number, None, f"line {number} is not JSON: {getattr(error, 'msg', error)}")
    if not isinstance(fields, dict):
        return ClaimRow(number, None, f"line {number} is not a JSON object")
    fields = {key.strip().lower(): value for key, value in fields.items()}
    try:
        return ClaimRow(fields.get("id", number), _request(fields))
    except ValueError as error:
        return ClaimRow(fields.get("id", number), None, f"line {number}: {error}")


def _request(fields: dict[str, Any]) -> "Claim | tuple[str, Any] | Answer":
    from triage_swarm.gate import Claim

    claim, answer, question = fields.get("claim"), fields.get("answer"), fields.get("question")
    evidence, citations = fields.get("evidence"), _citations(fields.get("citations") or [])
    if claim is None and isinstance(answer, str):
        if not isinstance(question, str | None):
            raise ValueError('"question" is not text')
        return Answer(answer, evidence, citations, question)
    if not isinstance(claim, str):
        raise ValueError('"claim" or "answer" is missing, or is not text')
    return Claim(text=claim, citations=citations) if citations or evidence is None else (claim, evidence)


def _citations(given: Any) -> "tuple[Citation, ...]":
    from triage_swarm.gate import Citation

    cited = []
    listed = given if isinstance(given, list) else [given]
    for each in listed:
        source, quote = (
            (each.get("source"), each.get("quote") or "") if isinstance(each, dict) else (each, "")
        )
        if not isinstance(source, str) or not isinstance(quote, str):
            raise ValueError('each citation needs a "source", and may have a "quote", both as text')
        cited.append(Citation(source=source, quote=quote))
    return tuple(cited)
