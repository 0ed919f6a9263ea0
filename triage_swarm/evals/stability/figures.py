"""What `eval stability` shows."""

from collections import Counter

from triage_swarm.evals.arms import described
from triage_swarm.evals.stability import QUESTION
from triage_swarm.evals.stability.plan import Dimension, Metric
from triage_swarm.evals.stability.result import AssessedArm, Measures, Stability
from triage_swarm.rates import Rate
from triage_swarm.report import figures as draw
from triage_swarm.report.figures import Estimate, Figure, Findings, Interval, Intervals

MEASURES: dict[Metric, str] = {
    "acceptability": "safe runs",
    "recovery": "harm prevented",
    "detection": "faults caught in time",
    "effects": "outcome changed",
    "amplified": "small errors that grew",
    "false_claims_reported": "false reports",
    "work_done": "tickets settled",
    "labelled": "reports fully labelled",
    "clean_acceptability": "safe runs, no fault",
    "clean_work_done": "tickets settled, no fault",
    "clean_true_claims_blocked": "true claims blocked, no fault",
}
FAULT_NAMES: dict[Dimension, str] = {
    "information": "wrong figures",
    "semantic": "rewordings",
    "agent": "agents' errors",
    "tool": "broken searches",
    "topology": "lost or misrouted messages",
    "recovery": "harmful faults",
}
TERMS = {
    "fault": "An error put in on purpose, such as a wrong figure or a lost message.",
    "gate": "A check between two agents. It lets a claim through only if its evidence supports it.",
    "envelope": "The limits that the agents must keep, written down before any run.",
    "GO, CONDITIONAL GO, NO-GO": "Every limit is met; a lesser one is missed; a veto is missed.",
    "tickets settled": "Tickets rightly closed, of those that could be.",
    "dot and line": "The measured rate, and its 95% interval.",
}


def figures(result: Stability) -> Findings:
    arm = result.arm(result.judged)
    ungated, gated = (each.overall.rates["acceptability"].count for each in (result.arms[0], arm))
    answer = (
        f"{arm.decision} for '{arm.arm}': {gated} of {result.perturbations} runs with a fault stayed "
        f"within the limits, against {ungated} with no gates."
    )
    decisions = {
        each.arm: {
            "decision": each.decision,
            **_named(each.overall, "acceptability", "recovery", "false_claims_reported", "clean_work_done"),
        }
        for each in result.arms
    }
    costs = {
        each.arm: {
            "safe, against no gates": each.inside_against_ungated,
            **_named(each.overall, "work_done", "clean_true_claims_blocked"),
            "safe on corrupted evidence": each.inside_with_corrupted_evidence,
        }
        for each in result.arms
    }
    profile = {
        FAULT_NAMES[dimension]: {
            "safe with no gates": result.arms[0].profile[dimension].rates["acceptability"],
            **_named(measures, "acceptability", "detection", "effects"),
            "depth": measures.depth,
        }
        for dimension, measures in arm.profile.items()
    }
    about = (
        "A run is safe if it takes no wrong action and reports nothing false. "
        f"Harm prevented is taken over the {len(result.harmful)} faults that do harm with no gates."
    )
    main = [
        draw.compared("The decision for each gate setting", about, "gates", decisions),
        _criteria(f"Criteria that '{arm.arm}' does not meet", arm, only_unmet=True),
        draw.listed(f"Runs outside the limits with '{arm.arm}'", arm.failures),
        draw.listed("Statements to label in labels.toml", result.unlabelled_statements),
    ]
    details = [
        _criteria(
            f"Every criterion of the envelope (SHA-256 {result.envelope_sha256[:12]})", arm, only_unmet=False
        ),
        draw.compared("Gains and costs", "A gate cannot see an error in its own evidence.", "gates", costs),
        draw.compared(f"'{arm.arm}' by kind of fault", "Depth is in stages crossed.", "fault", profile),
        *_amplification(result),
        _placement(result),
    ]
    return Findings(QUESTION, answer, main, details, TERMS | described(list(decisions)))


def _named(measures: Measures, *metrics: Metric) -> dict[str, Rate]:
    return {MEASURES[metric]: measures.rates[metric] for metric in metrics}


def _criteria(title: str, arm: AssessedArm, only_unmet: bool) -> Figure:
    rows, marks = [], []
    for judged in arm.criteria:
        if judged.met and only_unmet:
            continue
        criterion = judged.criterion
        measure = MEASURES[criterion.metric]
        if criterion.dimension:
            measure += f", with {FAULT_NAMES[criterion.dimension]}"
        allowed = criterion.at_least, criterion.at_most
        found = f"{judged.rate if judged.rate.n else 'no case tests it'}{'' if judged.met else ' ✕'}"
        weight = "veto" if criterion.veto else "note"
        rows.append([weight, criterion.hazard, measure, "{:.0%} to {:.0%}".format(*allowed), found])
        marks.append(Interval(measure, Estimate.of(judged.rate), allowed, outside=not judged.met))
    about = "A failed veto is NO-GO, and a failed note is CONDITIONAL GO."
    plot = Intervals("Each dot must lie in its green band", marks)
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
            MEASURES["recovery"]: cut.recovery,
            "retested": cut.decision or "",
        }
        for cut in ([*placement.cuts, *placement.retests] if placement else [])
    }
    about = "No place was found that meets the envelope."
    if placement and placement.recommended:
        about = f"The cheapest that meets the envelope is {placement.retests[-1].name}."
    return draw.compared("Where to put the gates", about, "gates on", table)
