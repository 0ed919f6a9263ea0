"""What `explore` shows: its page, and the worked example replayed under other gates."""

import shlex
import threading
from collections import defaultdict
from typing import Any, NamedTuple

from triage_swarm.agents.roster import ROSTER, role_of
from triage_swarm.cli.explore_checks import TypedChecks
from triage_swarm.evals.arms import PLACES, WEAKER_CHECKS, split_setting
from triage_swarm.evals.cascade.experiment import guards_of
from triage_swarm.evals.example import Example
from triage_swarm.gate import Judge
from triage_swarm.graph.edges import parse_edges, presets
from triage_swarm.graph.run import Run
from triage_swarm.report.page import AnswerKey, Scene
from triage_swarm.report.page.render import render

MAX_REQUEST_BYTES = 200_000


class GateChoice(NamedTuple):
    """A `--gate` setting, taken apart. `check` is empty where the real gate stands on the edges."""

    name: str
    check: str
    edges: tuple[str, ...]

    @classmethod
    def of(cls, spec: str) -> "GateChoice":
        check, edges = split_setting(spec)
        return cls(spec, check, parse_edges(edges))


class Explorer:
    """Every answer is HTML. An empty `lie` plants none."""

    def __init__(self, example: Example, judge: Judge | None = None) -> None:
        self._example = example
        self._store = example.desk.evidence()
        self.checks = TypedChecks(self._store, judge)
        self._ungated: dict[str, Run] = {}
        self._replaying = threading.Lock()

    def page(self, gate: str, lie: str) -> str:
        documents = defaultdict(list)
        for record in self._example.desk.records:
            documents[record.source].append(record)
        lies = self._example.lies.values()
        return render(
            "explore.html",
            lies={role: [each for each in lies if role_of(each.agent) == role] for role in ROSTER},
            presets=sorted(map(GateChoice.of, presets()), key=lambda preset: len(preset.edges)),
            weaker=[GateChoice.of(name) for name in WEAKER_CHECKS],
            meanings=PLACES | WEAKER_CHECKS,
            documents=documents,
            judge=self.checks.judge_state(),
            most_bytes=MAX_REQUEST_BYTES,
            **self._replayed(gate, lie),
        )

    def replay(self, gate: str, lie: str = "") -> str:
        return render("replay.html", **self._replayed(gate, lie))

    def _replayed(self, gate: str, name: str) -> dict[str, Any]:
        example = self._example
        lie = example.lie(name) if name else None
        guards = guards_of(example, gate)
        # The recording plays only now. It would also catch the judge's download, and hold it all in memory.
        with self._replaying, example.recording.playing():
            if name not in self._ungated:
                self._ungated[name] = example.run({}, lie)
            runs = [self._ungated[name], example.run(guards, lie)]
        scene = Scene(runs, self._store, AnswerKey(example.truth, example.labels, lie))
        injection = ["--lie", name] if name else ["--no-inject"]
        command = shlex.join(["triage-swarm", "demo", "--gate", gate, *injection])
        return {
            "scene": scene,
            "setting": GateChoice.of(gate),
            "lie": name,
            "command": command,
            "served": True,
        }
