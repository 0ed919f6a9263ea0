"""How well `audit` finds its own evidence: labelled claims are graded with their citations removed.

    python benchmarks/audit.py CLAIMS.jsonl CORPUS

A row has `claim`, `supported`, `kind` and `citations`. Those false only in their citation are left out.
"""

import json
import sys
from collections import Counter
from pathlib import Path

from triage_swarm.evidence.corpus import read_corpus
from triage_swarm.gate import Gate, MemoryStore
from triage_swarm.gate.audit import audit


def main(claims: Path, corpus: Path) -> None:
    rows = [json.loads(line) for line in claims.read_text(encoding="utf-8").splitlines()]
    rows = [row for row in rows if row["kind"] not in ("missing_source", "no_citation")]
    records = read_corpus(corpus)
    gate = Gate(MemoryStore(records))
    for setting in ("file named", "no citation"):
        paragraphs = [
            f"{row['claim']} [{row['citations'][0]['source']}]" if setting == "file named" else row["claim"]
            for row in rows
        ]
        # A heading before each keeps one claim from being read as resting on the last.
        graded = audit("".join(f"# Next\n{paragraph}\n" for paragraph in paragraphs), records, gate)
        counts: Counter[tuple[bool, bool]] = Counter()
        for number, row in enumerate(rows, start=1):
            grades = {claim.grade for claim in graded if claim.line == 2 * number}
            counts[row["supported"], grades == {"supported"}] += 1
        for label, name in ((True, "true"), (False, "false")):
            total = counts[label, True] + counts[label, False]
            print(f"{setting}: {counts[label, True]} of {total} {name} claims graded supported")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:3]))
