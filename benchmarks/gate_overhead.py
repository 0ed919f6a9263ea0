"""What the gates add to a live run of the demo inbox, against your endpoint.

python benchmarks/gate_overhead.py

Two live runs differ by more than the gates cost, so the model is paid for once: the ungated run is timed
live, and the gated run then reuses its replies. All of that second run is counted as the gates' cost, loading
the entailment model included.
"""

import time

from triage_swarm.agents.endpoint import Endpoint
from triage_swarm.agents.model import ChatModel
from triage_swarm.agents.ticket_judge import TicketJudge
from triage_swarm.evals.scenario import read_scenario
from triage_swarm.evidence.embeddings import LocalEmbedder
from triage_swarm.graph.edges import EDGES
from triage_swarm.graph.gates import evidence_gates
from triage_swarm.graph.swarm import run_swarm


def main() -> None:
    model, desk = ChatModel(Endpoint.from_environment()), read_scenario().desk(LocalEmbedder(), TicketJudge())
    start = time.perf_counter()
    run_swarm(desk, model, {})
    ungated, calls = time.perf_counter() - start, model.usage.calls
    start = time.perf_counter()
    run_swarm(desk, model, evidence_gates(desk, EDGES))
    gates = time.perf_counter() - start
    print(f"ungated: {ungated:.1f} s for {calls} calls")
    print(
        f"15 gates: {gates:.1f} s more ({gates / ungated:.1%}), with {model.usage.calls - calls} more calls"
    )


if __name__ == "__main__":
    main()
