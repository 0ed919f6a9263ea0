"""Time a switch of an edge in `explore` beside a cold `demo`: python benchmarks/explore.py"""

import json
import statistics
import subprocess
import sys
import time
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

from triage_swarm.evals.example import DEMO_LIE
from triage_swarm.graph.edges import EDGES

COMMAND = [sys.executable, "-m", "triage_swarm"]
DEMOS = 5
TARGET = 0.25


def cold_demo() -> float:
    start = time.perf_counter()
    subprocess.run([*COMMAND, "demo"], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def switch(url: str, gate: str) -> float:
    start = time.perf_counter()
    form = urlencode({"gate": gate, "lie": DEMO_LIE}).encode()
    with build_opener(ProxyHandler({})).open(f"{url}replay", form) as response:
        response.read()
    return time.perf_counter() - start


def main() -> int:
    # Every edge on, last to first, then every edge off, last to first. No setting comes twice.
    settings, gated = [], set[str]()
    for edge in EDGES[::-1] * 2:
        gated ^= {edge}
        settings.append(",".join(gated) or "none")
    demos, switches = [], []
    explore = [*COMMAND, "explore", "--gate", "none", "--no-open", "--json"]
    with subprocess.Popen(explore, stdout=subprocess.PIPE) as server:
        try:
            url = json.loads(server.stdout.readline())["url"]
            for number, gate in enumerate(settings):
                if number % (len(settings) // DEMOS) == 0:
                    demos.append(cold_demo())
                switches.append(switch(url, gate))
        finally:
            server.terminate()
    demo, typical, slowest = statistics.median(demos), statistics.median(switches), max(switches)
    print(f"cold demo: median {demo:.2f} s (n={len(demos)})")
    print(f"switch:    median {typical:.3f} s, slowest {slowest:.3f} s (n={len(switches)})")
    print(f"ratio:     median {typical / demo:.3f}, slowest {slowest / demo:.3f} (target: under {TARGET})")
    return int(slowest / demo >= TARGET)


if __name__ == "__main__":
    sys.exit(main())
