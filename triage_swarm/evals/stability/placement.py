"""Find the cheapest cuts of the graph on which gates meet the envelope."""

from collections.abc import Callable, Sequence
from itertools import combinations

from triage_swarm.evals.stability.result import Arm, Cut, Placement, Retest
from triage_swarm.evals.stability.scoring import UNGATED, Scorer, judge
from triage_swarm.evals.stability.system import Setting, Trial
from triage_swarm.rates import Rate

RETESTS = 3


def place_gates(
    scorer: Scorer, run: Callable[[Sequence[Trial]], None], test: Callable[[Setting], Arm]
) -> Placement:
    """Gate each cut alone, to see which harm it stops. From that, predict every set of cuts, and retest."""
    probes = {
        name: [Trial(Setting(name, tuple(edges)), case.seed, case.name) for case in scorer.harmful]
        for name, edges in scorer.cuts.items()
    }
    run([trial for trials in probes.values() for trial in trials])
    clean = [scorer.observed[Trial(UNGATED, seed)] for seed in scorer.plan.seeds]

    def edges_of(cuts: Sequence[str]) -> tuple[str, ...]:
        return tuple(edge for cut in cuts for edge in scorer.cuts[cut])

    def cost(cuts: Sequence[str]) -> float:
        edges = edges_of(cuts)
        return round(sum(p.edge in edges for seen in clean for p in seen.passages) / len(clean), 1)

    def recovery(cuts: Sequence[str]) -> Rate:
        """A limit stays broken only if it does so under each of the cuts."""
        by_case = zip(*(probes[cut] for cut in cuts), strict=True)
        return Rate.among(not set.intersection(*map(scorer.broken, trials)) for trials in by_case)

    vetoes = [
        c for c in scorer.plan.envelope.criteria if c.veto and (c.metric, c.dimension) == ("recovery", None)
    ]
    sets = [cuts for size in range(len(probes)) for cuts in combinations(probes, size + 1)]
    promising = [cuts for cuts in sorted(sets, key=cost) if all(judge(c, recovery(cuts)).met for c in vetoes)]
    retests, recommended = [], None
    for cuts in promising[:RETESTS]:
        decision = test(Setting("+".join(cuts), edges_of(cuts))).decision
        retests.append(
            Retest(cuts=list(cuts), cost=cost(cuts), predicted_recovery=recovery(cuts), decision=decision)
        )
        if decision != "NO-GO":
            recommended = list(edges_of(cuts))
            break
    alone = [Cut(name=c, edges=list(edges_of([c])), cost=cost([c]), recovery=recovery([c])) for c in probes]
    return Placement(cuts=alone, retests=retests, recommended=recommended)


def preset(edges: Sequence[str]) -> str:
    """A file for `--gate`."""
    listed = "".join(f'    "{edge}",\n' for edge in edges)
    about = "The cheapest gates that met the envelope in `triage-swarm eval stability`."
    return f"# {about}\nformat = 1\ngate = [\n{listed}]\n"
