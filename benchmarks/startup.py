"""How long `demo`, `--help` and the evals take, beside importing the big libraries that they need.

python benchmarks/startup.py [--repeats N] [--evals]
"""

import argparse
import statistics
import subprocess
import sys
import time

IMPORTS = "import langgraph.graph, langchain_openai, vcr"


def seconds(arguments: list[str]) -> float:
    start = time.perf_counter()
    status = subprocess.run([sys.executable, *arguments], stdout=subprocess.DEVNULL).returncode
    if status not in (0, 1):
        raise SystemExit(f"{arguments} failed")
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--evals", action="store_true", help="time the evals too")
    args = parser.parse_args()
    evals = ["cascade", "stability", "defences", "drift", "debate"] if args.evals else []
    commands = ["demo", "--help", "edges", "graph", *(f"eval {name}" for name in evals)]
    cases = {"imports": ["-c", IMPORTS]} | {name: ["-m", "triage_swarm", *name.split()] for name in commands}
    # Taking turns spreads any change in the machine's load over all of them.
    rounds = [{name: seconds(words) for name, words in cases.items()} for _ in range(args.repeats)]
    medians = {name: statistics.median(each[name] for each in rounds) for name in cases}
    for name, median in medians.items():
        print(f"{name:15} {median:6.2f} s  {median / medians['imports']:5.2f} x imports", end="")
        print(f"  {median / medians['demo']:5.2f} x demo")


if __name__ == "__main__":
    main()
