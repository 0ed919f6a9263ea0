"""Find the cheapest place for gates that meets the envelope. A cut is a set of edges across the graph."""

from collections.abc import Sequence
from itertools import combinations

from triage_swarm.evals.measures import rate_by_cause
from triage_swarm.evals.stability.result import Cut, Placement
from triage_swarm.evals.stability.scoring import Assessor, judge
from triage_swarm.evals.stability.system import UNGATED, Setting

RETESTS = 3


def place_gates(assessor: Assessor) -> Placement:
    """Gate each cut alone, to see which harm it stops. From that, predict every set of cuts, and retest."""
    names, clean = list(assessor.cuts), assessor.clean(UNGATED)

    def gating(cuts: Sequence[str]) -> Setting:
        return Setting(" + ".join(cuts), tuple(edge for cut in cuts for edge in assessor.cuts[cut]))

    def predicted(cuts: Sequence[str]) -> Cut:
        setting, outcomes = gating(cuts), []
        for trial in assessor.harmful:
            # A limit stays broken only if it does so under each of the cuts.
            broken = [assessor.broken(trial._replace(setting=gating([cut]))) for cut in cuts]
            outcomes.append((assessor.cause(trial), not set.intersection(*broken), 1))
        checked = sum(claim.edge in setting.edges for seen in clean for claim in seen.passages)
        return Cut(name=setting.name, cost=round(checked / len(clean), 1), recovery=rate_by_cause(outcomes))

    assessor.finish([trial._replace(setting=gating([name])) for name in names for trial in assessor.harmful])
    sets = {cuts: predicted(cuts) for size in range(len(names)) for cuts in combinations(names, size + 1)}
    criteria = assessor.plan.envelope.criteria
    vetoes = [each for each in criteria if each.veto and each.metric == "recovery" and not each.dimension]
    promising = [cuts for cuts in sets if all(judge(veto, sets[cuts].recovery).met for veto in vetoes)]
    retests, recommended = [], None
    for cuts in sorted(promising, key=lambda cuts: sets[cuts].cost)[:RETESTS]:
        arm = assessor.arm(gating(cuts))
        retests.append(sets[cuts].model_copy(update={"decision": arm.decision}))
        if arm.decision != "NO-GO":
            recommended = arm.edges
            break
    return Placement(cuts=[predicted([name]) for name in names], retests=retests, recommended=recommended)


def preset(edges: Sequence[str]) -> str:
    """A file for `--gate`."""
    listed = "".join(f'    "{edge}",\n' for edge in edges)
    about = "The cheapest gates that met the envelope in `triage-swarm eval stability`."
    return f"# {about}\nformat = 1\ngate = [\n{listed}]\n"
