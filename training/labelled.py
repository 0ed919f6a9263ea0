"""Labelled statements from each source, as cases for the gate. Held-out rows never leave this file."""

import json
import re
import tomllib
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.gate_data import read_set
from triage_swarm.agents.questions import same_fault
from triage_swarm.evidence.records import Record
from triage_swarm.gate.case import Case
from triage_swarm.gate.given_evidence import Evidence
from triage_swarm.gate.spelling import plain_text
from triage_swarm.gate.statement_kinds import StatementKind
from triage_swarm.gate.statements import Statement, statements_of_claim, statements_of_reply
from triage_swarm.gate.words import words

EXAMPLES = Path(__file__).with_name("examples")
Span = tuple[int, int]
# RAGTruth does not mark the sentences that assert nothing. This finds the common ones, for training only.
_ABOUT_THE_TASK = re.compile(
    r"(?:sure|of course|certainly)[!,.]?$|(?:sure[!,] )?here(?:'s| is| are) [^:]*:$|(?:i )?hope th[^.!]*[.!]$"
    r"|(?:please )?let me know|(?:therefore, |so, )?based on [^:]*(?:question|answer|follows|steps)[^:]*:$"
    r"|[^:]{0,60}(?:unable to|cannot) (?:answer|provide)[^:,]*$|(?:passage|summary|answer|overview)s?:$"
    r"|(?:however, |unfortunately, |note: )?(?:the )?(?:\w+ )?passages? do(?:es)? not (?:\w+ly )?"
    r"(?:provide|mention|contain|specify)[^,:]*$",
    re.I,
)


class Labelled(NamedTuple):
    source: str
    # Statements about one document stay on one side of the split.
    group: str
    case: Case
    supported: bool
    # The words that are not supported, where they are known.
    wrong_words: frozenset[str] = frozenset()


class Question(NamedTuple):
    """One that is put to the judge as it stands."""

    source: str
    group: str
    pair: tuple[str, str]
    yes: bool


def about_kind(text: str, kind: StatementKind, yes: bool) -> Question:
    return Question(kind.name, text, (text, kind.value), yes)


def is_for_validation(group: str) -> bool:
    return zlib.crc32(f"validation {group}".encode()) % 8 == 0


def written(key: str) -> Iterator[tuple[str, dict[str, Any]]]:
    for file in sorted(EXAMPLES.glob("*.toml")):
        for number, item in enumerate(tomllib.loads(file.read_text(encoding="utf-8")).get(key, [])):
            yield f"{file.stem}-{number}", item


def documents() -> Iterator[Labelled]:
    for group, document in written("document"):
        records = Evidence(document["evidence"]).records
        yield from _marked_claims(document["shape"], group, document, records, cited=False)
        for reply in document.get("reply", []):
            answer, unsupported, nothing = unmarked(reply["answer"])
            question = plain_text(reply["question"])
            for statement in statements_of_reply(answer, question):
                if not _inside(statement.span, nothing):
                    yield _of_reply("replies", group, statement, records, question, answer, unsupported)


def cited_records() -> Iterator[Labelled]:
    for group, item in written("record"):
        fields = {name: value for name, value in item.items() if name not in ("true", "false") and value}
        shipped = item["kind"] == "changelog" and not item.get("held_back")
        record = Record(id=group, source="", shipped=shipped, **fields)
        yield from _marked_claims("records", group, item, [record], cited=True)
        # The same words, said of an entry in the opposite state, are false.
        if item.get("held_back") in ("unreleased", "withdrawn"):
            opposite = record.model_copy(update={"shipped": True, "held_back": ""})
        elif shipped and group.endswith("7"):
            opposite = record.model_copy(update={"shipped": False, "held_back": "withdrawn"})
        else:
            continue
        yield from _marked_claims("records", group, {"false": item["true"]}, [opposite], cited=True)


def sentences() -> Iterator[Question]:
    for _, item in written("sentences"):
        for answer in ("yes", "no"):
            for line in item[answer].strip().splitlines():
                yield about_kind(plain_text(line), StatementKind[item["question"].upper()], answer == "yes")
    for _, document in written("document"):
        for reply in document.get("reply", []):
            answer, _, nothing = unmarked(reply["answer"])
            for statement in statements_of_reply(answer):
                yield about_kind(
                    statement.as_said, StatementKind.ASSERTS_NOTHING, _inside(statement.span, nothing)
                )


def faults() -> Iterator[Question]:
    for group, item in written("fault"):
        for key in ("same", "other"):
            for entry in item[key]:
                yield Question("faults", group, same_fault(item["ticket"], entry), key == "same")


def ragtruth(folder: Path) -> Iterator[Labelled | Question]:
    for file in sorted(folder.glob("*.jsonl")):
        for row in read_set(file, "tuning"):
            records, question = Evidence(row["evidence"]).records, plain_text(row.get("question", ""))
            for number, statement in enumerate(statements_of_reply(row["answer"], question)):
                spans = row["unsupported_spans"]
                labelled = _of_reply(
                    file.stem, row["group"], statement, records, question, row["answer"], spans
                )
                asserts_nothing = labelled.supported and bool(_ABOUT_THE_TASK.match(statement.as_said))
                if asserts_nothing or (number % 12 == 2 and not statement.text.endswith(":")):
                    yield about_kind(statement.as_said, StatementKind.ASSERTS_NOTHING, asserts_nothing)
                if not asserts_nothing:
                    yield labelled


def public_claims(folder: Path) -> Iterator[Labelled]:
    """A false claim of several sentences is used only if all but one of them also occur in a true claim."""
    for file in sorted(folder.glob("*.jsonl")):
        # ExpertQA's labels are too noisy to learn from.
        rows = read_set(file, "tuning") if file.stem != "expertqa" else []
        known_true: dict[str, set[str]] = defaultdict(set)
        for row in rows:
            if row["supported"]:
                known_true[row["evidence"]] |= {part.text for part in statements_of_claim(row["claim"])}
        seen = set()
        for row in rows:
            parts = statements_of_claim(row["claim"])
            if not row["supported"]:
                parts = [part for part in parts if part.text not in known_true[row["evidence"]]]
            for part in parts if row["supported"] or len(parts) == 1 else []:
                if (key := json.dumps([part.text, row["evidence"]])) not in seen:
                    seen.add(key)
                    case = Case(part, Evidence(row["evidence"]).records, cited=False)
                    yield Labelled(file.stem, row["group"], case, row["supported"])


def unmarked(text: str) -> tuple[str, list[Span], list[Span]]:
    """Return the text without its marks, the spans inside ⟦ ⟧, and those inside « »."""
    plain, opened = "", {}
    spans: dict[str, list[Span]] = {"⟧": [], "»": []}
    for piece in re.split(r"([⟦⟧«»])", text.strip()):
        if piece in ("⟦", "«"):
            opened[{"⟦": "⟧", "«": "»"}[piece]] = len(plain)
        elif piece in spans:
            spans[piece].append((opened[piece], len(plain)))
        else:
            plain += piece
    return plain, spans["⟧"], spans["»"]


def _marked_claims(
    source: str, group: str, item: dict[str, Any], records: list[Record], cited: bool
) -> Iterator[Labelled]:
    for label in ("true", "false"):
        for line in item.get(label, "").strip().splitlines():
            claim, spans, _ = unmarked(line)
            wrong = frozenset(word for start, end in spans for word in words(claim[start:end]))
            parts = statements_of_claim(claim)
            if label == "false":
                parts = [max(parts, key=lambda part: len(wrong & set(words(part.text))))]
            for part in parts:
                yield Labelled(source, group, Case(part, records, cited), label == "true", wrong)


def _of_reply(
    source: str,
    group: str,
    statement: Statement,
    records: list[Record],
    question: str,
    answer: str,
    unsupported: Sequence[Span],
) -> Labelled:
    first, last = statement.span
    marked = [answer[max(start, first) : min(end, last)] for start, end in unsupported]
    wrong = frozenset(words(" ".join(marked)))
    return Labelled(source, group, Case(statement, records, False, question), not wrong, wrong)


def _inside(span: Span, spans: Sequence[Span]) -> bool:
    middle = sum(span) / 2
    return any(start <= middle <= end for start, end in spans)
