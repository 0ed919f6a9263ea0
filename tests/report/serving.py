import threading
from contextlib import contextmanager

from triage_swarm.cli.explore_server import ExploreServer
from triage_swarm.cli.explorer import Explorer
from triage_swarm.evals.example import DEMO_LIE, worked_example


@contextmanager
def serving(judge=None):
    with worked_example() as example:
        explorer = Explorer(example, judge)
    with ExploreServer(explorer, explorer.page("none", DEMO_LIE)) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()
