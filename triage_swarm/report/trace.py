"""trace.jsonl: one or more whole runs, so that they can be scored, drawn or questioned later."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from triage_swarm.errors import UserError, refuse_newer_format
from triage_swarm.evidence.sightings import Spike
from triage_swarm.graph.run import Outcome, Run
from triage_swarm.graph.spikes import SPIKE_TICKETS

FORMAT = 2


def trace(runs: Sequence[Run]) -> str:
    """Each run is a `run` line, then a `hop` line for each edge and an `outcome` line for each ticket."""
    lines: list[dict[str, Any]] = []
    for run in runs:
        lines.append({"type": "run", "format": FORMAT, **run.model_dump(exclude={"hops", "outcomes"})})
        lines += [{"type": "hop", **hop.model_dump(mode="json")} for hop in run.hops.values()]
        lines += [{"type": "outcome", **outcome.model_dump(mode="json")} for outcome in run.outcomes]
    return "".join(json.dumps(line) + "\n" for line in lines)


def read_trace(path: Path) -> list[Run]:
    runs: list[dict[str, Any]] = []
    try:
        with path.open(encoding="utf-8-sig") as file:
            for line in map(json.loads, filter(str.strip, file)):
                if line["type"] == "run":
                    refuse_newer_format(path, line["format"], FORMAT)
                    runs.append({**line, "hops": {}, "outcomes": []})
                elif line["type"] == "hop":
                    runs[-1]["hops"][line["edge"]] = line
                else:
                    runs[-1]["outcomes"].append(line)
        return [Run.model_validate(_from_format_1(run) if run["format"] == 1 else run) for run in runs]
    except (ValueError, LookupError, TypeError) as error:
        raise UserError(f"{path} is not a trace that triage-swarm wrote: {str(error)[:200]}") from error


def _from_format_1(run: dict[str, Any]) -> dict[str, Any]:
    """There, a spike was a large topic, and only its priority showed that a ticket was urgent."""
    outcomes = [
        Outcome.model_validate(
            {**each, "urgent": "top priority" if each["priority"] in run["priorities"][:1] else ""}
        )
        for each in run["outcomes"]
    ]
    return {**run, "outcomes": outcomes, "spikes": _large_topics(outcomes)}


def _large_topics(outcomes: Sequence[Outcome]) -> tuple[Spike, ...]:
    topics: dict[str, list[Outcome]] = {}
    for outcome in outcomes:
        topics.setdefault(outcome.topic, []).append(outcome)
    return tuple(
        Spike(about=topic[0].title, tickets=tuple(outcome.id for outcome in topic))
        for topic in sorted(topics.values(), key=len, reverse=True)
        if len(topic) >= SPIKE_TICKETS
    )
