"""What `eval stability` shows."""

from collections import Counter

from triage_swarm.evals.stability import QUESTION
from triage_swarm.evals.stability.result import Arm, Stability
from triage_swarm.report import figures as draw
from triage_swarm.report.figures import Estimate, Figure, Findings, Interval, Intervals


def figures(result: Stability) -> Findings:
    arm = result.arm(result.judged)
    inside = [each.overall.rates["acceptability"].count for each in (result.arms[0], arm)]
    answer = (
        f"{arm.decision} for '{arm.arm}': {inside[1]} of {result.perturbations} runs with a fault stayed "
        f"within the limits, against {inside[0]} with no gates."
    )
    decisions = {
        each.arm: {
            "decision": each.decision,
            "inside": each.overall.rates["acceptability"],
            "harmful: inside": each.overall.rates["recovery"],
            "false report": each.overall.rates["false_claims_reported"],
            "clean: settled": each.overall.rates["clean_work_done"],
        }
        for each in result.arms
    }
    costs = {
        each.arm: {
            "inside, against none": each.inside_against_ungated,
            "settled under faults": each.overall.rates["work_done"],
            "clean: true claims blocked": each.overall.rates["clean_true_claims_blocked"],
            "corrupted evidence: inside": each.inside_with_corrupted_evidence,
        }
        for each in result.arms
    }
    profile = {
        dimension: {
            "inside, none": result.arms[0].profile[dimension].rates["acceptability"],
            "inside": measures.rates["acceptability"],
            "detected in time": measures.rates["detection"],
            "effects": measures.rates["effects"],
            "depth": measures.depth,
        }
        for dimension, measures in arm.profile.items()
    }
    about = (
        "A run is inside if it takes no wrong action and reports nothing false. "
        f"The {len(result.harmful)} faults that end outside with no gates are the harmful ones."
    )
    main = [
        draw.compared("The decision for each gate setting", about, "gates", decisions),
        _criteria(f"Criteria that '{arm.arm}' does not meet", arm, only_unmet=True),
        draw.listed(f"Runs outside the limits with '{arm.arm}'", arm.failures),
        draw.listed("Statements to label in labels.toml", result.unlabelled_statements),
    ]
    details = [
        _criteria(f"Every criterion of envelope {result.envelope_sha256[:12]}", arm, only_unmet=False),
        draw.compared("Gains and costs", "A gate cannot see an error in its own evidence.", "gates", costs),
        draw.compared(f"'{arm.arm}' by kind of fault", "Depth is in stages crossed.", "dimension", profile),
        *_amplification(result),
        _placement(result),
    ]
    return Findings(QUESTION, answer, main, details)


def _criteria(title: str, arm: Arm, only_unmet: bool) -> Figure:
    rows, marks = [], []
    for judged in arm.criteria:
        if judged.met and only_unmet:
            continue
        criterion = judged.criterion
        measure = f"{criterion.dimension or 'overall'} {criterion.metric.replace('_', ' ')}"
        allowed = criterion.at_least, criterion.at_most
        found = f"{judged.rate if judged.rate.n else 'no case tests it'}{'' if judged.met else ' ✕'}"
        weight = "veto" if criterion.veto else "note"
        rows.append([weight, criterion.hazard, measure, "{:.0%} to {:.0%}".format(*allowed), found])
        marks.append(Interval(measure, Estimate.of(judged.rate), allowed, outside=not judged.met))
    about = "A failed veto is NO-GO, and a failed note is CONDITIONAL GO."
    plot = Intervals("Each dot must lie in its box", marks)
    return Figure(title, about, ["", "hazard", "measure", "allowed", "found"], rows, [plot])


def _amplification(result: Stability) -> list[Figure]:
    factors: dict[str, dict[str, object]] = {}
    totals: dict[str, Counter[str]] = {}
    for run in result.runs:
        if run.amplification and run.arm in (result.arms[0].arm, result.judged):
            row = factors.setdefault(str(run.case), {"magnitude": run.amplification.magnitude})
            row[run.arm] = f"{run.amplification.factor:.2f} {run.amplification.response}"
        if run.amplifiers and run.case in result.harmful:
            totals.setdefault(run.arm, Counter()).update(run.amplifiers.model_dump())
    amplifiers = {
        arm: {
            "source dropped": f"{total['stripped']}/{total['attributed']}",
            "mentions : sources": f"{total['mentions']} : {total['sources']}",
            "laundered": f"{total['laundered']}/{total['report_lines']}",
            "votes : independent": f"{total['votes']} : {total['independent_votes']}",
        }
        for arm, total in totals.items()
    }
    return [
        draw.tabled("Amplification", "The change in outcomes, over the size of the fault.", "case", factors),
        draw.tabled("How claims gain credit", "Sums over the harmful faults.", "gates", amplifiers),
    ]


def _placement(result: Stability) -> Figure:
    placement = result.placement
    table = {
        cut.name: {
            "claims checked": cut.cost,
            "harmful: inside": cut.recovery,
            "retested": cut.decision or "",
        }
        for cut in ([*placement.cuts, *placement.retests] if placement else [])
    }
    about = "No place was found that meets the envelope."
    if placement and placement.recommended:
        about = f"The cheapest that meets the envelope is {placement.retests[-1].name}."
    return draw.compared("Where to put the gates", about, "gates on", table)
