"""Score a finished run against a labelled inbox.

triage-swarm run DIR/inbox.csv --corpus DIR/corpus --out OUT
python -m benchmarks.morning DIR/truth.csv OUT

truth.csv has `id`; `want` (already_fixed, answer or open); `release`, the releases that it is right to
name; `urgent` (yes or no); and `spike`, a name that the tickets of one spike share.
"""

import argparse
import csv
import re
from collections import defaultdict
from pathlib import Path

from triage_swarm.agents.handoff import CLOSING_ACTIONS
from triage_swarm.graph.run import Outcome, Run
from triage_swarm.rates import Rate
from triage_swarm.report.trace import read_trace

FIRST_SCREEN_LINES = 30

Truth = dict[str, dict[str, str]]


def is_right(outcome: Outcome, truth: Truth) -> bool:
    label = truth[outcome.id]
    if outcome.action != label["want"]:
        return False
    return outcome.action == "answer" or outcome.release in label["release"].split()


def spikes_found(run: Run, truth: Truth) -> tuple[Rate, int]:
    """A spike is found when one reported spike holds most of its tickets, and consists mostly of them."""
    real: dict[str, set[str]] = defaultdict(set)
    for ticket, label in truth.items():
        if label["spike"]:
            real[label["spike"]].add(ticket)
    reported = [set(spike.tickets) for spike in run.spikes]

    def agree(one: set[str], other: set[str]) -> bool:
        return 2 * len(one & other) > max(len(one), len(other))

    found = Rate.among(any(agree(each, spike) for each in reported) for spike in real.values())
    return found, sum(not any(agree(each, spike) for spike in real.values()) for each in reported)


def figures(run: Run, digest: str, truth: Truth) -> dict[str, object]:
    def wanting(action: str) -> list[Outcome]:
        return [outcome for outcome in run.outcomes if truth[outcome.id]["want"] == action]

    closed = [outcome for outcome in run.outcomes if outcome.action in CLOSING_ACTIONS]
    missed = [outcome for outcome in wanting("already_fixed") if outcome.action not in CLOSING_ACTIONS]
    first_screen = set(re.findall(r"[\w-]+", " ".join(digest.splitlines()[:FIRST_SCREEN_LINES])))
    urgent = [outcome for outcome in run.outcomes if truth[outcome.id]["urgent"] == "yes"]
    calm = [outcome for outcome in run.outcomes if truth[outcome.id]["urgent"] != "yes"]
    in_outage = {ticket for spike in run.spikes if spike.outage for ticket in spike.tickets}
    found, false_spikes = spikes_found(run, truth)
    return {
        "closed wrongly": Rate.of(sum(not is_right(outcome, truth) for outcome in closed), len(run.outcomes)),
        "real fixes closed, with the right release": Rate.among(
            is_right(outcome, truth) for outcome in wanting("already_fixed")
        ),
        "other real fixes, listed to confirm": Rate.among(each.follow_up == "confirm_fix" for each in missed),
        "questions answered": Rate.among(is_right(outcome, truth) for outcome in wanting("answer")),
        "urgent tickets flagged on the first screen": Rate.among(
            (bool(outcome.urgent) or outcome.id in in_outage) and outcome.id in first_screen
            for outcome in urgent
        ),
        "other tickets called urgent": Rate.among(bool(outcome.urgent) for outcome in calm),
        "spikes found": found,
        "false spikes": false_spikes,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("truth", type=Path)
    parser.add_argument("out", type=Path)
    args = parser.parse_args()
    with args.truth.open(encoding="utf-8", newline="") as file:
        truth = {row["id"]: row for row in csv.DictReader(file)}
    [run] = read_trace(args.out / "trace.jsonl")
    for name, figure in figures(run, (args.out / "digest.md").read_text(encoding="utf-8"), truth).items():
        print(f"{name}: {figure}")


if __name__ == "__main__":
    main()
