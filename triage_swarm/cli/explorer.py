"""What `explore` can answer: the page, a replay under other gates, and the verdict on a typed claim."""

import threading
from collections import defaultdict
from typing import Any

from triage_swarm.evals.example import Example
from triage_swarm.gate import Citation, Claim, Gate, Judge
from triage_swarm.graph.edges import EDGES, parse_edges, presets
from triage_swarm.graph.run import Run
from triage_swarm.report.page import AnswerKey, Scene
from triage_swarm.report.page.render import render
from triage_swarm.report.page.sources import look_up


class Explorer:
    """Every answer is HTML. A typed claim has no recorded score, so its gate has a live judge."""

    def __init__(self, example: Example, judge: Judge | None = None) -> None:
        self._example = example
        self._store = example.desk.evidence()
        self._gate = Gate(self._store, judge)
        self._ungated: dict[str, Run] = {}
        self._replaying = threading.Lock()

    def page(self, gate: str, lie: str) -> str:
        documents = defaultdict(list)
        for record in self._example.desk.records:
            documents[record.source].append(record)
        choices = {
            "lies": self._example.lies.values(),
            "presets": sorted(presets(), key=lambda name: len(parse_edges(name))),
            "documents": documents,
        }
        return render("explore.html", **choices, **self._replayed(gate, lie))

    def replay(self, gate: str, lie: str = "") -> str:
        return render("replay.html", **self._replayed(gate, lie))

    def check(self, text: str, source: str = "", quote: str = "") -> str:
        claim = Claim(text=text, citations=(Citation(source=source, quote=quote),) if source else ())
        verdict = self._gate.check_one(claim)
        sources = look_up(claim.citations, self._store, verdict.records)
        return render("verdict.html", claim=claim, verdict=verdict, sources=sources)

    def _replayed(self, gate: str, name: str) -> dict[str, Any]:
        example = self._example
        lie = example.lie(name) if name else None
        guards = example.gates(gate)
        # The recording plays only now. It would also catch the judge's download, and hold it all in memory.
        with self._replaying, example.recording.playing():
            if name not in self._ungated:
                self._ungated[name] = example.run({}, lie)
            runs = [self._ungated[name], example.run(guards, lie)]
        scene = Scene(runs, self._store, AnswerKey(example.truth, example.labels, lie))
        setting = "all" if len(guards) == len(EDGES) else ",".join(guards) or "none"
        return {"scene": scene, "gate": setting, "lie": name, "served": True}
