"""Write the questions that the ticket judge is tuned on.

python -m training.tickets build/tickets.jsonl
"""

import json
import random
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from training.labelled import Question, faults, written
from triage_swarm.agents.questions import TicketFact, answered_by, same_fault, states
from triage_swarm.evidence.embeddings import LocalEmbedder
from triage_swarm.evidence.index import Index

# For each ticket that states a fact, this many that do not: those most like it, and others at random.
HARD_NEGATIVES, RANDOM_NEGATIVES = 1.0, 1.0
MOST_POSITIVES = 300
HITS = 4

Item = dict[str, Any]


def matches(tickets: Sequence[tuple[str, Item]]) -> Iterator[Question]:
    for group, item in tickets:
        for key in ("same", "other"):
            for entry in item.get(key, []):
                yield Question("faults", group, same_fault(item["text"], entry), key == "same")
        for key in ("answers", "does_not_answer"):
            for page in item.get(key, []):
                yield Question("answers", group, answered_by(item["text"], page), key == "answers")


def mined(tickets: Sequence[tuple[str, Item]], records: Sequence[str], top: int) -> Iterator[Question]:
    """Ask about what a search finds. Near misses alone teach that whatever does not clash is a match."""
    hits = Index({record: record for record in records}, LocalEmbedder()).search(
        [item["text"] for _, item in tickets], top
    )
    for (group, item), found in zip(tickets, hits, strict=True):
        right = [*item.get("same", []), *item.get("answers", [])]
        # Nobody noted which entry fixes a second problem.
        others = [] if "second_problem" in item["facts"] else [hit.id for hit in found]
        for record in dict.fromkeys([*right, *others]):
            question = answered_by if record in item["pages"] else same_fault
            yield Question("found", group, question(item["text"], record), record in right)


def facts(tickets: Sequence[tuple[str, Item]], chance: random.Random) -> Iterator[Question]:
    vectors = LocalEmbedder().embed([item["text"] for _, item in tickets])
    for fact in TicketFact:
        labels = [label(item, fact) for _, item in tickets]
        yes = [row for row, holds in enumerate(labels) if holds]
        no = [row for row, holds in enumerate(labels) if holds is False]
        yes = chance.sample(yes, min(len(yes), MOST_POSITIVES))
        likeness = vectors @ (np.mean(vectors[yes], axis=0) - np.mean(vectors[no], axis=0))
        hard = sorted(no, key=lambda row: -likeness[row])[: int(HARD_NEGATIVES * len(yes))]
        groups = {tickets[row][0] for row in yes}
        twins = [row for row in no if tickets[row][0] in groups]
        others = chance.sample(no, min(len(no), int(RANDOM_NEGATIVES * len(yes))))
        for row in dict.fromkeys([*yes, *hard, *twins, *others]):
            group, item = tickets[row]
            yield Question(fact.name, group, states(item["text"], fact), bool(labels[row]))


def label(item: Item, fact: TicketFact) -> bool | None:
    """Nobody labelled BUG. It follows from the other labels, or is not known."""
    if fact is not TicketFact.BUG:
        return fact.name.lower() in item["facts"]
    if "pages" in item and not item["same"]:
        return None
    if item.get("same") or "outage" in item["facts"]:
        return True
    return None if item["facts"] or "group" in item else False


def main(out: Path) -> None:
    # Twins that differ in one phrase stay on one side of the split.
    tickets = [(item.get("group", group), item) for group, item in written("ticket")]
    questions = [*faults(), *matches(tickets)]
    for name, product in written("product"):
        own = [
            (f"{name}-{n}", item | {"pages": product["pages"]}) for n, item in enumerate(product["ticket"])
        ]
        questions += mined(own, [*product["entries"], *product["pages"]], HITS)
        tickets += own
    questions += facts(tickets, random.Random(0))
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_text("".join(json.dumps(each._asdict()) + "\n" for each in questions), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
