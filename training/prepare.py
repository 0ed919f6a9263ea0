"""Put each labelled statement through the gate's code, and keep what the judge would be asked.

python -m training.prepare DATA build/pairs.jsonl

DATA holds claims/ and answers/, the public sets of docs/gate-accuracy.md.
"""

import json
import sys
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from training import labelled
from triage_swarm.evidence.embeddings import QuickEmbedder
from triage_swarm.gate.claims import Blocked
from triage_swarm.gate.search import Search
from triage_swarm.gate.statement_kinds import StatementKind


def pairs(data: Path, search: Search) -> Iterator[dict[str, Any]]:
    examples = chain(
        labelled.documents(),
        labelled.cited_records(),
        labelled.sentences(),
        labelled.faults(),
        labelled.ragtruth(data / "answers"),
        labelled.public_claims(data / "claims"),
    )
    for example in examples:
        if isinstance(example, labelled.Question):
            yield example._asdict()
        elif pair := _question(example, search):
            yield {
                "source": example.source,
                "group": example.group,
                "pair": pair,
                "yes": example.supported,
                "wrong_words": sorted(example.wrong_words),
            }


def _question(example: labelled.Labelled, search: Search) -> tuple[str, str] | None:
    try:
        example.case.find(search)
        return None if example.case.verdict else example.case.prepare(set(StatementKind))
    except Blocked:
        return None  # Code settles it, so the judge never sees it.


def main(data: Path, out: Path, search: Search) -> None:
    out.parent.mkdir(parents=True, exist_ok=True)
    lines = dict.fromkeys(json.dumps(pair) + "\n" for pair in pairs(data, search))
    out.write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), Search(QuickEmbedder()))
