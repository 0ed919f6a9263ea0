import re
import threading
from contextlib import contextmanager

from triage_swarm.cli.explore_server import ExploreServer
from triage_swarm.cli.explorer import Explorer
from triage_swarm.evals.example import DEMO_LIE, worked_example


class SameWords:
    """A judge that supports a statement if the evidence has all its longer words."""

    def score(self, pairs):
        return [float(_words(statement) <= _words(evidence)) for evidence, statement in pairs]


def _words(text):
    return set(re.findall(r"[a-z]{5,}", text.lower())) - {"version", "release"}


@contextmanager
def serving(judge=None):
    with worked_example() as example:
        explorer = Explorer(example, judge)
    with ExploreServer(explorer, "none", DEMO_LIE) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()
